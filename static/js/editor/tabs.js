// The views of the draft. Which there are follows from the fields of the document.
import { codeEditor } from "../code.js";
import { findings } from "./checking.js";
import { complete } from "./completion.js";
import { become, draft, flush, on, soon, tell } from "./draft.js";
import { control, fields, help, placed } from "./forms.js";
import { enter, jobAt, scope, scopeOf } from "./jobs.js";
import { button, byId, facts, h } from "./page.js";
import { isMapping, same } from "./reading.js";
import { plain, root } from "./schema.js";
import { send } from "./server.js";
import { sheet } from "./sheet.js";

const has = (name) => name in root.properties;
const LABELS = {
  canvas: "Canvas",
  job: "Job",
  settings: "Settings",
  params: "Parameters",
  sensors: "Sensors",
  yaml: "YAML",
};
const OWN_TAB = { jobs: "canvas", job: "job", params: "params", sensors: "sensors" };
const NAMES = Object.keys(LABELS).filter(
  (name) => ["settings", "yaml"].includes(name) || has(name === "canvas" ? "jobs" : name),
);
const INTRODUCTIONS = {
  params: "A run can be given a value for each of these. A job reads one as `${name}`.",
  sensors: "Sensors start runs by themselves, once the workflow is released. With none, it is started by hand.",
  job: "Jobs that name this template take these fields from it.",
};
const forms = {};
let current, yaml;

function settings(host) {
  // A name and a project are changed by moving, and whether a workflow is active by pausing it.
  const fixed = facts.base ? ["name", "active"] : [];
  const without = [...Object.keys(OWN_TAB), "kind", "project", ...fixed].filter(
    (name) => !findings.problems.some(({ at }) => at[0] === name && !OWN_TAB[name]),
  );
  const schema = { ...root, properties: { kind: {}, ...root.properties } };
  return fields({ host, schema, without, at: () => [] });
}

function part(name, host) {
  const schema = name === "job" ? { jobs: true } : plain(root.properties[name]);
  const slot = { host, schema, name: "", label: LABELS[name], optional: name !== "job", at: () => [name] };
  if (name === "job") slot.without = ["name", "needs", "template"];
  const element = placed(
    slot,
    h("div", { class: "stack" }, h("p", { class: "muted" }, help(INTRODUCTIONS[name])), control(slot)),
  );
  if (name === "sensors") showPreviews(element);
  return element;
}

function showPreviews(pane) {
  pane.querySelectorAll(":scope > .item, :scope > .stack > .item").forEach((card, at) => {
    const { words, fires, sampled } = findings.previews[at] ?? {
      words: "Its preview appears once its fields are in order.",
      fires: "",
    };
    const preview =
      card.querySelector(".preview") ?? card.appendChild(h("div", { class: "preview", "aria-live": "polite" }));
    const shows = words + fires + (sampled ? JSON.stringify(draft.data?.sensors?.[at]) : "");
    if (preview.shows === shows) return;
    preview.shows = shows;
    preview.innerHTML = fires;
    preview.prepend(h("p", { class: findings.previews[at] ? "name" : "muted" }, words));
    if (sampled) preview.append(...sampler(at));
  });
}

// It may wait for a disk or a broker, so it looks only when asked to.
function sampler(at) {
  const found = h("div", { class: "sample" });
  const look = async () => {
    found.replaceChildren(h("p", { class: "muted" }, "Looking…"));
    const { html, refusal } = await send("sample", { at });
    if (html) found.innerHTML = html;
    else found.replaceChildren(h("p", { role: "alert" }, refusal ?? "Mend the document first."));
  };
  return [button("Show what matches now", null, look), found];
}

function openYaml() {
  const host = byId("yaml");
  const onChange = (text) => soon(() => become({ text }, host), host);
  yaml ??= codeEditor(host, { label: "The document, as YAML", language: "yaml", history: false, complete, onChange });
  yaml.value = draft.text;
  markYaml();
}
const markYaml = () => yaml?.mark(findings.problems.filter(({ line }) => line));

export function show(name = current) {
  flush();
  current = name;
  const unread = name !== "yaml" && !draft.data;
  for (const each of NAMES) {
    Object.assign(byId(`tab-${each}`), { ariaSelected: each === name, tabIndex: each === name ? 0 : -1 });
    byId(`pane-${each}`).hidden = each !== name || unread;
  }
  byId("unread").hidden = !unread;
  if (unread)
    byId("unread").querySelector("p").textContent =
      draft.reading.error ?? "It is not a mapping with keys such as name.";
  else if (name === "yaml") openYaml();
  else forms[name]?.redraw();
  tell("tab", name);
}

const tabOf = ({ at }) => (at.length ? (has(at[0]) && OWN_TAB[at[0]]) || "settings" : "yaml");

// To its field, or to its line for one who is in the text.
export function goTo(problem) {
  const name = current === "yaml" || !draft.data ? "yaml" : tabOf(problem);
  show(name);
  if (name === "yaml") yaml.goTo(problem.line ?? 1);
  else if (name !== "canvas") forms[name].focus(problem.at);
  else goToJob(problem.at);
}

function goToJob(at) {
  if (!same(scopeOf(at), scope)) enter(scopeOf(at));
  if (jobAt(at)) tell("open", { key: jobAt(at), at });
  else byId("palette").querySelector("[tabindex='0']").focus();
}

function showCounts() {
  const sizes = (value) => (Array.isArray(value) || isMapping(value) ? Object.keys(value).length : 0);
  for (const name of NAMES) {
    const troubles = findings.problems.filter((problem) => tabOf(problem) === name).length;
    const number = troubles || (["params", "sensors"].includes(name) && sizes(draft.data?.[name]));
    const badge = h(
      "span",
      { class: `badge ${troubles ? "error" : "neutral"}` },
      String(number),
      troubles > 0 && h("span", { class: "unseen" }, " to mend"),
    );
    byId(`tab-${name}`).replaceChildren(LABELS[name], ...(number ? [badge] : []));
  }
}

for (const name of NAMES) {
  byId("tabs").append(
    h(
      "button",
      { type: "button", role: "tab", id: `tab-${name}`, "aria-controls": `pane-${name}`, onclick: () => show(name) },
      LABELS[name],
    ),
  );
  if (byId(`pane-${name}`)) continue;
  const pane = h("div", {
    class: "pane sheet",
    id: `pane-${name}`,
    role: "tabpanel",
    "aria-labelledby": `tab-${name}`,
    hidden: true,
  });
  byId("unread").before(pane);
  forms[name] = sheet(pane, (host) => (name === "settings" ? settings(host) : part(name, host)));
}
byId("tabs").addEventListener("keydown", (event) => {
  const at = NAMES.indexOf(current);
  const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % NAMES.length, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  show(NAMES.at(next));
  byId(`tab-${current}`).focus();
});
byId("unread")
  .querySelector("button")
  .addEventListener("click", () => goTo(findings.problems[0] ?? { at: [] }));
byId("starts")?.addEventListener("click", () => (show("sensors"), byId("tab-sensors").focus()));

on("change", ({ typist }) => {
  if (typist === byId("yaml")) return;
  if (current === "yaml") yaml.value = draft.text;
  else if (current && byId("unread").hidden === !draft.data) show();
});
on("checked", () => {
  showCounts();
  markYaml();
  if (!has("sensors")) return;
  showPreviews(byId("pane-sensors"));
  const [first, ...others] = findings.previews.map((preview) => preview?.words ?? "A sensor to mend");
  byId("starts").lastChild.textContent = first
    ? first + (others.length ? `, and ${others.length} more` : "")
    : "Started by hand";
});

export const showFirst = () => show(draft.data ? NAMES[0] : "yaml");
