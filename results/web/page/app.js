// The coordinator draws the figure, so this page does the same small work at any size of sweep.
// Text from sweeps only ever becomes text nodes.

const POLL_MS = 1000;
const SHOWN_ROWS = 100;

const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 2 : 0 });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const tableRow = (cells) => element("tr", ...cells.map((cell) => element("td", cell)));

function notice(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

async function get(path, signal) {
  const response = await fetch(path, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

// current is the sweep on show. shown is the figure on show: its sweep's address, options and progress.
let current = null;
let shown = null;
let drawing = null;
let restUntil = 0;

const address = (sweep) => `sweeps/${encodeURIComponent(sweep.id)}`;
const progressOf = (sweep) => `${sweep.done} ${sweep.failed} ${sweep.state}`;

function options() {
  return new URLSearchParams([...new FormData(byId("options"))].filter(([, value]) => value)).toString();
}

function menu(label, name, automatic, entries) {
  const select = element("select", new Option(automatic, ""), ...entries.map(([text, value = text]) => new Option(text, value)));
  select.name = name;
  return element("label", label, select);
}

async function showMenus(sweep) {
  const { axes, columns, arrays } = await (await get(`${address(sweep)}/choices`)).json();
  const names = axes.map((axis) => [axis.name]);
  byId("options").replaceChildren(
    menu("column", "value", "default", columns.map((column) => [column])),
    menu("x", "x", "default", [...names, ...arrays.map((array) => [array])]),
    menu("y", "y", "default", names),
    menu("style", "style", "default", [["map"], ["contours"], ["curves"]]),
    ...axes.map((axis) => menu(`${axis.name} =`, "at", "any", axis.values.map((value) => [value, `${axis.name}=${value}`]))),
  );
  for (const link of document.querySelectorAll("[data-file]")) {
    link.href = `${address(sweep)}/files/${link.dataset.file}`;
    link.download = link.dataset.file;
  }
}

async function draw() {
  drawing?.abort();
  const mine = (drawing = new AbortController());
  const wanted = { address: address(current), options: options(), progress: progressOf(current) };
  const figure = byId("figure");
  const started = performance.now();
  try {
    const picture = await (await get(`${wanted.address}/figure/diagram.png?${wanted.options}`, mine.signal)).blob();
    URL.revokeObjectURL(figure.src);
    figure.src = URL.createObjectURL(picture);
    await figure.decode();
    figure.hidden = false;
    figure.dataset.shown = `${wanted.options} ${wanted.progress}`;
    notice("problem", "");
    for (const link of document.querySelectorAll("[data-figure]")) {
      link.href = `${wanted.address}/figure/${link.dataset.figure}?${wanted.options}`;
      link.download = link.dataset.figure;
    }
    shown = wanted;
  } catch (error) {
    if (mine.signal.aborted) return;
    // A TypeError is a lost connection, which the status poll reports. The last figure stays.
    if (!(error instanceof TypeError)) {
      notice("problem", error.message);
      figure.hidden = true;
      shown = wanted;
    }
  }
  if (drawing === mine) drawing = null;
  // A large sweep is redrawn less often, so that the page takes little from the coordinator.
  restUntil = performance.now() + 4 * (performance.now() - started);
}

function showProgress(sweep) {
  const parts = [sweep.state, `${count(sweep.done)} of ${count(sweep.points)} points`];
  if (sweep.outside) parts.push(`${count(sweep.outside)} outside`);
  if (sweep.failed) parts.push(`${count(sweep.failed)} failed`);
  if (sweep.rate) parts.push(`${count(sweep.rate)} points/s`);
  if (sweep.secondsLeft) parts.push(`${duration(sweep.secondsLeft)} left`);
  if (sweep.note) parts.push(sweep.note);
  byId("summary").textContent = parts.join(" · ");
  byId("progress").value = sweep.done / sweep.points;
  document.title = `${Math.floor((100 * sweep.done) / sweep.points)}% ${sweep.kernel} · phasescan`;

  const failures = (sweep.failures ?? []).slice(0, SHOWN_ROWS);
  const heading = sweep.failed ? `Failures (${count(sweep.failed)})` : "No failures";
  // An unchanged list is left alone, so that its text can be selected.
  const content = JSON.stringify(failures);
  if (byId("failures").dataset.content !== content) {
    byId("failures").dataset.content = content;
    byId("failures").replaceChildren(...failures.flatMap((f) => [element("dt", f.point), element("dd", f.message)]));
  }
  byId("failure-count").textContent = heading;
}

function showWorkers(workers) {
  byId("worker-count").textContent = `Workers (${count(workers.length)})`;
  byId("workers").replaceChildren(...workers.slice(0, SHOWN_ROWS).map((w) => tableRow([w.host, count(w.threads), count(w.points), count(w.rate)])));
}

async function showSweeps(sweeps) {
  const select = byId("sweep");
  if (sweeps.map((s) => s.id).join() !== [...select.options].map((o) => o.value).join()) {
    const kept = sweeps.find((s) => s.id === select.value) ?? sweeps.at(-1);
    select.replaceChildren(...sweeps.map((s) => new Option(`${s.kernel} ${s.id.slice(0, 12)}`, s.id, false, s === kept)));
  }
  const sweep = sweeps.find((s) => s.id === select.value);
  for (const id of ["sweep", "progress", "diagram", "downloads"]) byId(id).hidden = !sweep;
  if (!sweep) {
    byId("summary").textContent = "No sweep has been submitted yet.";
    return;
  }
  showProgress(sweep);
  const changed = sweep.id !== current?.id;
  if (changed) await showMenus(sweep);
  current = sweep;
  if (changed || (!drawing && shown?.progress !== progressOf(sweep) && performance.now() >= restUntil)) draw();
}

async function refresh() {
  try {
    const status = await (await get("status")).json();
    showWorkers(status.workers ?? []);
    await showSweeps(status.sweeps ?? []);
    notice("offline", "");
  } catch (error) {
    notice("offline", error instanceof TypeError ? "The coordinator does not answer. If the run has ended, its results are in its directory." : error.message);
  }
}

// pointer is where the pointer is over the figure, or null. Only one question about it is in flight.
let pointer = null;
let asking = false;

async function showTip() {
  if (asking) return;
  asking = true;
  const tip = byId("tip");
  for (let asked = null; pointer && pointer !== asked; ) {
    asked = pointer;
    const path = `${shown.address}/point?${shown.options}&across=${asked.across}&down=${asked.down}`;
    const cells = await get(path).then((response) => response.json(), () => []);
    tip.replaceChildren(...cells.map(tableRow));
    tip.hidden = !pointer || !cells.length;
    const beside = asked.x + 16 + tip.offsetWidth > innerWidth ? asked.x - 16 - tip.offsetWidth : asked.x + 16;
    tip.style.left = `${Math.max(0, beside)}px`;
    tip.style.top = `${Math.max(0, Math.min(asked.y + 16, innerHeight - tip.offsetHeight - 4))}px`;
  }
  asking = false;
}

byId("figure").addEventListener("pointermove", (event) => {
  const { left, top, width, height } = event.target.getBoundingClientRect();
  pointer = { x: event.clientX, y: event.clientY, across: (event.clientX - left) / width, down: (event.clientY - top) / height };
  showTip();
});
byId("figure").addEventListener("pointerleave", () => {
  pointer = null;
  byId("tip").hidden = true;
});
byId("options").addEventListener("change", draw);
byId("sweep").addEventListener("change", refresh);

for (;;) {
  if (!document.hidden) await refresh();
  await sleep(POLL_MS);
}
