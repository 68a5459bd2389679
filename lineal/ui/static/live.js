// Keeps a page up to date by fetching it again. Only the nodes that differ are touched, so that
// scrolling, selections, focus and tooltips survive.
"use strict";

const PAUSE_MS = 1000;

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [have, want] = [[...old.childNodes], [...fresh.childNodes]];
  want.forEach((node, at) => (at < have.length ? patch(have[at], node) : old.append(node)));
  have.slice(want.length).forEach((node) => node.remove());
}

async function refresh() {
  const started = performance.now();
  if (!document.hidden) {
    try {
      const response = await fetch(location.href);
      if (response.status === 403) throw new Error("another program has the port");
      patch(document.body, new DOMParser().parseFromString(await response.text(), "text/html").body);
    } catch {
      Object.assign(document.getElementById("state"), { className: "pill", textContent: "disconnected" });
      return;
    }
  }
  // Drawing a page takes the driver's time, so a large one is fetched less often.
  schedule(Math.max(PAUSE_MS, 20 * (performance.now() - started)));
}

function schedule(pause) {
  if ("live" in document.body.dataset) setTimeout(refresh, Math.min(pause, 10 * PAUSE_MS));
}

schedule(PAUSE_MS);
