import json
import subprocess
import sys
import threading
import typing
from contextlib import closing
from pathlib import Path
from urllib.parse import quote_plus

import pytest

from lineal.errors import JobFailedError
from lineal.ui import records as r
from lineal.ui.diagnoses import diagnose
from lineal.ui.eventlog import LogReader, LogWriter
from lineal.ui.history import History
from lineal.ui.redaction import Redactor
from lineal.ui.server import Server
from lineal.ui.usage import Sampler
from tests.ui.looking import LIMITS, get, model_of, paths_of

# Written by the first release. It is never changed: a new version adds a file of its own.
VERSION_1 = Path(__file__).parent / "fixtures/events-v1.jsonl"


def opened(path):
    history = History(str(path), LIMITS)
    with history.reading() as model:
        return history, model


def pages_of(path):
    history, model = opened(path)
    with closing(Server(history, 0)) as server:
        answers = {each: get(f"{server.url}/{each}") for each in paths_of(model)}
    assert {status for status, _, _ in answers.values()} == {200}
    return {each: body for each, (_, body, _) in answers.items()}


def test_a_log_of_version_1_opens():
    history, model = opened(VERSION_1)
    assert (history.damaged, model.ended, model.start.name) == (0, True, "daily sessions")
    assert [job.status for job in model.jobs.values()] == ["succeeded"] * 4 + ["failed"]
    assert model.stages[4].totals["written_records"] == 1_200_000
    assert "skew" in [each.kind for each in diagnose(model)]
    pages = pages_of(VERSION_1)
    assert "killed by SIGKILL" in pages["stages/4"]
    assert "161,536 rows" in pages["sql/1"]
    assert "ZeroDivisionError" in pages["jobs/4"]


def test_the_fixture_and_the_manual_have_every_record_and_field():
    kinds = set(typing.get_args(r.Record))
    assert {r.Start, *map(type, LogReader(str(VERSION_1)).read())} == kinds
    manual = (Path(__file__).parents[2] / "docs/event-log.md").read_text()
    for line in VERSION_1.read_text().splitlines():
        assert all(f"`{x}`" in manual for x in [*json.loads(line), json.loads(line)["type"]])


def test_history_has_what_the_live_model_had(watched, tmp_path):
    sc = watched()
    sc.setJobDescription('},{"type":"end"}\n')
    sc.range(99, numSlices=5).keyBy(lambda n: n % 7).cache().groupByKey(3).count()
    live = model_of(sc)
    sc.stop()
    _, read = opened(tmp_path / "events")
    for id, stage in live.stages.items():
        assert (read.stages[id].totals, read.stages[id].peaks) == (stage.totals, stage.peaks)
        assert read.stages[id].column("start") == stage.column("start")
    assert [vars(job) for job in read.jobs.values()] == [vars(job) for job in live.jobs.values()]
    assert (len(read.stages), read.code, read.ended) == (2, live.code, True)


def test_a_log_is_followed_as_it_grows_by_parts_of_lines(tmp_path):
    data = VERSION_1.read_bytes()
    first = data.index(b"\n") + 1
    (log := tmp_path / "log").write_bytes(data[:first])
    reader, records = LogReader(str(log)), []
    with log.open("ab", 0) as file:
        for at in range(first, len(data), 97):
            file.write(data[at : at + 97])
            records += reader.read()
    assert (records, reader.damaged) == (list(LogReader(str(VERSION_1)).read()), 0)


def test_damage_is_counted_and_what_a_later_release_adds_is_ignored(tmp_path):
    first, *rest = VERSION_1.read_text().splitlines()
    damaged = ["{", "[]", "\0\0", '{"type":"end"}', '{"type":"stage_end","time":"x"}']
    later = ['{"type":"novelty"}', *(line[:-1] + ',"novel":1}' for line in rest[::2])]
    (log := tmp_path / "log").write_text("\r\n".join([first, *damaged, *later, ""]))
    assert "5 lines of the log could not be read" in pages_of(log)["jobs"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"type":"start","version":2}\n', "Use a later lineal"),
        ('{"Event":"SparkListenerLogStart"}\n', "not an event log of lineal's"),
        ("", "not an event log of lineal's"),
        (None, "No such file"),
    ],
)
def test_history_refuses_another_file_in_one_line(tmp_path, text, message):
    if text is not None:
        (tmp_path / "log").write_text(text)
    command = [sys.executable, "-m", "lineal", "history", tmp_path / "log", "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, message in done.stderr, done.stderr.count("\n")) == (1, True, 1)


def test_secrets_reach_neither_the_log_nor_the_pages(watched, tmp_path):
    secrets = ["by-its-key", "in-a-url", "by-own-pattern", "in-the-code"]
    sc = watched(
        {
            "spark.hadoop.fs.s3a.secret.key": secrets[0],
            "spark.executorEnv.DATABASE": f"postgres://me:{secrets[1]}@db/sales",
            "spark.redaction.regex": "private",
            "spark.private": secrets[2],
        }
    )
    sc.setJobDescription(f"with {secrets[0]}")
    with pytest.raises(JobFailedError):
        sc.parallelize([" ".join(secrets[:3])]).foreach(lambda x, password="in-the-code": int(x))
    shown = "".join(get(f"{sc.uiWebUrl}/{path}")[1] for path in paths_of(model_of(sc)))
    token = sc.uiWebUrl.rpartition("/")[2]
    sc.stop()
    [log] = (tmp_path / "events").iterdir()
    for text in (shown, log.read_text()):
        assert "postgres://me:*****@db/sales" in text
        assert [each for each in secrets if each in text] == []
    assert token not in log.read_text()
    assert (log.stat().st_mode & 0o777, log.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize(
    "text",
    [
        "s3a://AKIA:SHH/+x@bucket/key",
        "https://SHH0123456789abcdef@git.test/x",
        "jdbc:sqlserver://db;user=me;password=SHH;ssl=true",
        "https://blobs.test/x?sv=1&sig=SHH",
        "-Dtrust.storePassword=SHH -Xmx1g",
        "{'api_key': 'SHH SHH'}",
        '.option("password", "SHH")',
        'TOKEN = "SHH"',
        'connect(password=b"SHH")',
        "password = r'SHH'",
        'password: str | None = "SHH"',
        'password="""SHH"""',
        r'password="a\"SHH"',
        r"password='SHH\'",
        "Authorization: Bearer SHH.SHH.SHH",
        "-----BEGIN RSA PRIVATE KEY-----\nSHH\n-----END",
    ],
)
def test_what_looks_like_a_secret_is_hidden(text):
    assert "SHH" not in Redactor([]).text(text)


@pytest.mark.parametrize(
    "text",
    ["hdfs://node:8020/a@b", "abfss://data@account/x", "tokens = lines.flatMap(str.split)"],
)
def test_other_text_is_left_alone(text):
    assert Redactor([]).text(text) == text


def test_a_log_that_cannot_be_written_warns_once(tmp_path):
    writer = LogWriter(str(tmp_path), "log")
    writer.close()
    writer._file = open(writer.path, "rb", 0)  # noqa: SIM115
    with pytest.warns(UserWarning, match="ends here") as warned:
        writer.write([r.End(1)])
        writer.write([r.End(2)])
    assert len(warned) == 1


@pytest.mark.parametrize("secret", ["SHH\\SHH", "SHH'SHH", "SHH'\"SHH", "SHH\nö/ SHH"])
def test_a_secret_setting_is_hidden_where_it_is_quoted(secret):
    text = f"{secret!r} {secret.encode()!r} {json.dumps(secret)} {quote_plus(secret)}"
    assert "SHH" not in Redactor([("db.password", secret)]).text(text)


def test_a_fault_in_recording_fails_no_job(watched, capsys):
    class Unprintable:
        def __str__(self):
            raise RuntimeError("no name")

    sc = watched()
    assert [sc.range(3).setName(Unprintable()).count() for _ in range(2)] == [3, 3]
    assert capsys.readouterr().err.count("may be incomplete") == 1


def test_the_log_goes_on_after_a_fault(watched, monkeypatch):
    calls, again = [], threading.Event()

    def sample(*_):
        calls.append(1)
        if len(calls) == 1:
            raise OSError("too many open files")
        again.set()
        return []

    monkeypatch.setattr(Sampler, "sample", sample)
    watched()
    assert again.wait(20)
