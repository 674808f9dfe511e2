// The open scripts: their tabs, editors and outputs. Text that is not saved yet stays in this browser.
import { codeEditor } from "../code.js";
import { completer } from "./completion.js";

const element = (id) => document.getElementById(id);
const copyOf = (id) => element(id).content.firstElementChild.cloneNode(true);
const setup = JSON.parse(element("bench-setup").textContent);
const FIELDS = ["text", "language", "connection"];
const HINT = "Ctrl+Enter runs it, or the selection. A line such as --@set day=20270131 gives ${day} a value.";
const tabs = new Map();
let current;

const recall = (what) => JSON.parse(localStorage[`workbench ${setup.key} ${what}`] ?? "null");
function remember(what, value) {
  if (value) localStorage[`workbench ${setup.key} ${what}`] = JSON.stringify(value);
  else delete localStorage[`workbench ${setup.key} ${what}`];
}
const fieldsOf = (source) => Object.fromEntries(FIELDS.map((field) => [field, source[field]]));
const address = (id, action = "") => setup.script.replace(/0\/$/, `${id}/${action}`);
const unsaved = (tab) => FIELDS.some((field) => tab[field] !== tab.saved[field]);

async function request(url, fields) {
  const headers = { "HX-Request": "true", "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  const answer = await fetch(url, fields ? { method: "POST", headers, body: new URLSearchParams(fields) } : { headers });
  if (answer.headers.has("HX-Redirect")) location.assign(answer.headers.get("HX-Redirect"));
  if (answer.ok) return answer;
  const plain = answer.headers.get("Content-Type")?.startsWith("text/plain");
  const cause = plain ? await answer.text() : `The request failed with status ${answer.status}.`;
  throw Object.assign(new Error(cause), { status: answer.status });
}

function refuse(tab, error) {
  const notice = copyOf("refusal-template");
  notice.querySelector("div").textContent = error.status ? error.message : "The server does not answer.";
  tab.output.querySelector(":scope > .notice")?.remove();
  tab.output.prepend(notice);
}

async function showOutput(tab, url, fields) {
  try {
    htmx.swap(tab.output, await (await request(url, fields)).text(), { swapStyle: "innerHTML", settleDelay: 0 });
  } catch (error) {
    if (fields) tab.output.replaceChildren(); // the last run's result is not this one's
    refuse(tab, error);
  }
}

// Tabs

async function load(id) {
  if (tabs.has(id)) return tabs.get(id);
  const saved = await request(address(id)).then((answer) => answer.json(), () => null);
  if (tabs.has(id) || !saved?.language) return tabs.get(id);
  const tab = { id, saved, revision: saved.revision, ...fieldsOf(saved), ...recall(`text ${id}`) };
  tab.host = element("editors").appendChild(Object.assign(document.createElement("div"), { className: "code-editor" }));
  tab.output = element("outputs").appendChild(Object.assign(document.createElement("div"), { className: "stack" }));
  tab.editor = codeEditor(tab.host, {
    label: `Text of ${saved.name}`,
    value: tab.text,
    language: setup.languages[tab.language].syntax,
    hint: HINT,
    readOnly: !setup.mayWrite,
    complete: completer(setup, tab),
    onChange: (text) => change(tab, { text }),
    keys: setup.mayWrite ? { "Mod-Enter": run, "Mod-s": () => save(tab) } : {},
  });
  for (const name of ["keyup", "pointerup"]) tab.host.addEventListener(name, draw, true);
  tab.button = element("open-tabs").appendChild(copyOf("tab-template"));
  const [choose, shut] = tab.button.children;
  Object.assign(choose, { textContent: saved.name, title: saved.path, onclick: () => show(tab) });
  Object.assign(shut, { ariaLabel: `Close ${saved.name}`, onclick: () => close(tab) });
  tabs.set(id, tab);
  if (saved.output) tab.loading = showOutput(tab, saved.output);
  return tab;
}

function show(tab) {
  current = tab;
  remember("tabs", { open: [...tabs.keys()], current: tab?.id });
  const url = new URL(location);
  tab ? url.searchParams.set("script", tab.id) : url.searchParams.delete("script");
  history.replaceState(null, "", url);
  element("clash").hidden = true;
  if (tab) listConnections(tab);
  draw();
  tab?.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  tab?.editor.focus();
}

function close(tab) {
  if (unsaved(tab) && tab.text !== tab.saved.text && !confirm(`Close ${tab.saved.name} without saving it?`)) return;
  remember(`text ${tab.id}`, null);
  tab.editor.destroy();
  for (const part of [tab.host, tab.output, tab.button]) part.remove();
  tabs.delete(tab.id);
  show(tab === current ? [...tabs.values()].at(-1) : current);
}

function draw() {
  element("desk").hidden = !current;
  element("nothing-open").hidden = !!current;
  for (const tab of tabs.values()) {
    tab.host.hidden = tab.output.hidden = tab !== current;
    tab.button.classList.toggle("unsaved", unsaved(tab));
    tab.button.firstChild.ariaCurrent = tab === current ? "true" : null;
  }
  if (!current) return;
  element("language").value = current.language;
  element("rows").hidden = setup.languages[current.language].syntax !== "sql";
  if (setup.mayWrite) element("run").lastChild.textContent = current.editor.selection.trim() ? "Run selection" : "Run";
}

function listConnections(tab) {
  const kind = setup.languages[tab.language].connection;
  const fitting = setup.connections.filter(([its, , hive]) => its === kind && (hive || tab.language !== "hive"));
  const names = fitting.map(([, name]) => name);
  // Never another connection in the place of one that is gone: a statement must not run where it was not meant to.
  const gone = tab.connection && !names.includes(tab.connection) ? [tab.connection] : [];
  const none = new Option(kind === "spark" ? "Local Spark" : "Choose a connection", "");
  element("connection").replaceChildren(none, ...[...gone, ...names].map((name) => new Option(name)));
  Object.assign(element("connection"), { value: tab.connection, hidden: !kind });
}

function change(tab, changes) {
  Object.assign(tab, changes);
  remember(`text ${tab.id}`, unsaved(tab) && { ...fieldsOf(tab), revision: tab.revision });
  draw();
}

// Actions

async function run() {
  const [tab, button] = [current, element("run")];
  if (button.disabled) return;
  button.disabled = true;
  const fields = { ...fieldsOf(tab), selection: tab.editor.selection, rows: element("rows").value };
  await tab.loading;
  await showOutput(tab, address(tab.id, "run/"), fields);
  button.disabled = false;
}

async function save(tab, over = false) {
  const sent = fieldsOf(tab);
  try {
    const answer = await request(address(tab.id, "save/"), over ? sent : { ...sent, revision: tab.revision });
    const { revision } = await answer.json();
    element("clash").hidden = true;
    change(tab, { revision, saved: { ...tab.saved, ...sent } });
    return true;
  } catch (error) {
    if (error.status !== 409) return refuse(tab, error);
    element("clash").hidden = false;
    element("clash").querySelector("div").textContent = error.message;
  }
}

async function revert(tab) {
  const saved = await (await request(address(tab.id))).json();
  tab.editor.value = saved.text;
  tab.editor.language = setup.languages[saved.language].syntax;
  change(tab, { saved, revision: saved.revision, ...fieldsOf(saved) });
  show(tab);
}

const ask = (url) => htmx.ajax("GET", url, { source: "#dialog", target: "#dialog" });
const actions = {
  "#run": run,
  "#save": () => save(current),
  "#overwrite": () => save(current, true),
  "#revert": () => revert(current),
  "#history": () => ask(address(current.id, "history/")),
  "[data-saved]": async ({ saved }) => (!unsaved(current) || (await save(current))) && ask(address(current.id, saved)),
  "[data-open]": async ({ open }) => show((await load(Number(open))) ?? current),
  "[data-output]": ({ output }) => showOutput(current, output),
  "[data-stop]": ({ stop }) => request(stop, {}).catch((error) => refuse(current, error)),
  "[data-copy]": ({ copy }) => (navigator.clipboard ? navigator.clipboard.writeText(copy) : prompt("Its path", copy)),
};
addEventListener("click", ({ target }) => {
  target.closest(".menu > div")?.parentElement.removeAttribute("open");
  for (const [selector, act] of Object.entries(actions)) {
    const hit = target.closest(selector);
    if (hit) act(hit.dataset);
  }
});
element("connection").addEventListener("change", ({ target }) => change(current, { connection: target.value }));
element("language").addEventListener("change", ({ target: { value: language } }) => {
  const same = setup.languages[language].connection === setup.languages[current.language].connection;
  current.editor.language = setup.languages[language].syntax;
  change(current, { language, connection: same ? current.connection : "" });
  listConnections(current);
});

// Folders stay open from one visit to the next.
const unfolded = new Set(recall("folders"));
function unfold() {
  for (const folder of document.querySelectorAll("[data-folder]")) folder.open ||= unfolded.has(folder.dataset.folder);
}
element("tree").addEventListener("toggle", ({ target: { dataset, open } }) => {
  if (!dataset.folder) return;
  open ? unfolded.add(dataset.folder) : unfolded.delete(dataset.folder);
  remember("folders", [...unfolded]);
}, true);
element("tree").addEventListener("htmx:afterSettle", unfold);
htmx.process(element("tree"));
unfold();

const last = recall("tabs");
const wanted = Number(new URL(location).searchParams.get("script")) || last?.current;
for (const id of new Set([...(last?.open ?? []), wanted].filter(Boolean))) await load(id);
show(tabs.get(wanted) ?? [...tabs.values()].at(-1));
