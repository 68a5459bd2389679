"""As much of ClickHouse's HTTPS interface as the connector uses, with chdb to run the SQL."""

import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        insert = dict(parse_qsl(urlsplit(self.path).query)).get("query")
        with self.server.lock:
            if insert:
                Path("rows").write_bytes(body)
            sql = (
                insert.replace(" FORMAT ", " FROM INFILE 'rows' FORMAT ")
                if insert
                else body.decode()
            )
            try:
                status, answer = 200, self.server.session.query(sql, "TabSeparated").bytes()
            except Exception as error:
                status, answer = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


if __name__ == "__main__":
    from chdb.session import Session

    session = Session("data")
    session.query("SET session_timezone = 'America/Lima'")
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    server.session, server.lock = session, threading.Lock()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.crt", "server.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()
