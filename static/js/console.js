// What every console page does: stay live, ask in a dialog, and say so when a request fails.
const dialog = document.getElementById("dialog");
const live = () => document.getElementById("live");

// A refresh changes only what differs, and never what the viewer opened, ticked or typed, or what a script drew.
Object.assign(Idiomorph.defaults.callbacks, {
  beforeNodeMorphed: (old) => !old.dataset?.keep,
  beforeAttributeUpdated: (name, element) =>
    name !== "open" && !(element.matches("input:not([type=hidden])") && ["checked", "value"].includes(name)),
});

// Some changes reach beyond the live part, such as a new version's graph. The page names its edition to tell.
const edition = live()?.dataset.edition;
addEventListener("htmx:afterSwap", () => {
  if (live()?.dataset.edition !== edition && !dialog.open) location.reload();
});

let timer;
let asked;
const address = () => location.pathname + location.search;
// One request at a time. If the address changes meanwhile, its answer is dropped and the new one is asked for at once.
const overtaken = () => asked && asked !== address();
function refreshLater() {
  clearTimeout(timer);
  if (live() && !document.hidden) timer = setTimeout(refresh, overtaken() ? 0 : live().dataset.every * 1000);
}
function refresh() {
  if (live()) htmx.trigger(live(), "refresh");
}
function go(url) {
  history.replaceState(null, "", url);
  refresh();
}
refreshLater();
document.addEventListener("visibilitychange", () => (document.hidden ? clearTimeout(timer) : refresh()));

addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt === live()) detail.path = asked = address();
});
addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target === live() && overtaken()) detail.shouldSwap = false;
});

function toast(text) {
  document.getElementById("trouble")?.remove();
  const notice = document.getElementById("trouble-template").content.firstElementChild.cloneNode(true);
  notice.id = "trouble";
  notice.querySelector("div").textContent = text;
  (dialog.open ? dialog.querySelector(".body") : document.querySelector(".toasts")).prepend(notice);
  return notice;
}

// A dialog's form comes back with a status of 4xx when it is refused. Anything else that fails becomes a toast.
addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.getResponseHeader("X-Form")) Object.assign(detail, { shouldSwap: true, isError: false });
});
addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const polled = requestConfig.elt.matches("#live, .log *");
  if (requestConfig.elt.id === "live") refreshLater();
  if (xhr.status >= 400 && !xhr.getResponseHeader("X-Form")) {
    const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    const notice = toast(plain ? xhr.responseText : `The request failed with status ${xhr.status}.`);
    notice.toggleAttribute("data-passing", polled);
  } else if (xhr.status) {
    document.querySelector("#trouble[data-passing]")?.remove();
  }
});
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  addEventListener(name, () => {
    toast("The server does not answer. What you see may be out of date.").toggleAttribute("data-passing", true);
  });
}

// The next page takes a moment to come, and a second click must not act again.
addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (xhr.getResponseHeader("HX-Redirect")) dialog.querySelector("[type=submit]")?.toggleAttribute("disabled", true);
});
// Work that a dialog does part by part stops when it is closed.
addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.matches("[data-while-open]") && !dialog.open) detail.shouldSwap = false;
});
addEventListener("pagehide", () => dialog.close());

addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== dialog) return;
  if (!dialog.open) dialog.showModal();
  // Enter alone must not destroy anything, so a dangerous button never starts with the focus.
  const field = ".body :is(input:not([type=hidden], [type=radio]), [type=radio]:checked, select, textarea)";
  const first = ["[aria-invalid]", field, ".primary", "[data-close]"];
  first.map((selector) => dialog.querySelector(selector)).find(Boolean)?.focus();
});

addEventListener("click", (event) => {
  const hit = (selector) => event.target.closest(selector);
  const link = event.ctrlKey || event.metaKey || event.shiftKey ? null : hit("a")?.getAttribute("href");
  if (link && hit("[data-dialog]")) {
    event.preventDefault();
    htmx.ajax("GET", link, { source: dialog, target: dialog });
  } else if (link && hit("[data-go]")) {
    event.preventDefault();
    go(link);
    if (link.includes("job=")) document.getElementById("job")?.firstElementChild.scrollIntoView({ block: "nearest" });
  }
  if (hit("[data-close]")) dialog.close();
  if (hit("[data-dismiss]")) hit(".notice").remove();
  if (hit("[data-check-all]")) {
    for (const box of hit("table").querySelectorAll("tbody [type=checkbox]")) box.checked = event.target.checked;
  }
});

// On a phone the tabs scroll sideways.
const tab = document.querySelector(".tabs [aria-current]");
tab?.parentElement.scrollTo(tab.offsetLeft - innerWidth / 2, 0);

// A wide table whose newest column is its last.
for (const box of document.querySelectorAll(".from-end")) box.scrollLeft = box.scrollWidth;

// Filters apply as they are typed, and live in the address.
let typing;
function filter(event) {
  const form = event.target.closest("form[data-filter]");
  if (!form) return;
  if (event.type === "submit") event.preventDefault();
  clearTimeout(typing);
  typing = setTimeout(() => {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    go(location.pathname + (chosen.length ? `?${new URLSearchParams(chosen)}` : ""));
  }, 200);
}
addEventListener("input", filter);
addEventListener("submit", filter);

setTimeout(() => document.querySelectorAll(".toasts .success").forEach((notice) => notice.remove()), 6000);
