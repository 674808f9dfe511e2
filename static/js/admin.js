// Django's admin builds some widgets without a name for screen readers. It has built them all once the page has loaded.

const all = (selector) => document.querySelectorAll(selector);

function nameWidgets() {
  document.querySelector("#searchbar")?.setAttribute("aria-label", "Search");
  for (const icon of all(".help-tooltip[aria-label]")) icon.setAttribute("role", "img");
  const parts = all(".datetime input, .select2-selection, .select2-selection__rendered[role]");
  for (const part of parts) {
    const label = part.closest(".form-row")?.querySelector("label, legend");
    if (!label) continue;
    const half = part.matches(".vDateField") ? "date" : part.matches(".vTimeField") ? "time" : "";
    part.setAttribute("aria-label", `${label.textContent.trim()} ${half}`.trim());
    part.removeAttribute("aria-labelledby"); // select2 points it at the chosen value, which may be empty
  }
}

// After the listeners of Django's own that wait for the same event.
addEventListener("load", () => setTimeout(nameWidgets));
