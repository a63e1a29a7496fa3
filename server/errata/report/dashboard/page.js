"use strict";

const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKC").toLowerCase();

// Shows a list a page at a time. Returns the function that chooses its items.
function paged(list) {
  const items = [...list.children];
  const page = Number(list.dataset.page);
  const button = document.querySelector(`[aria-controls="${list.id}"]`);
  let chosen = items;
  let limit = page;

  function draw() {
    const shown = new Set(chosen.slice(0, limit));
    for (const item of items) item.toggleAttribute("hidden", !shown.has(item));
    list.classList.toggle("none", !shown.size);
    button.hidden = chosen.length <= limit;
    button.textContent = `Show more (${(chosen.length - limit).toLocaleString("en")} left)`;
  }

  button.addEventListener("click", () => {
    const next = chosen[limit];
    limit *= 3;
    draw();
    next.querySelector("summary, a").focus();
  });
  draw();
  return (test) => {
    chosen = items.filter(test);
    limit = page;
    draw();
    return chosen.length;
  };
}

function searchable(choose) {
  const [search, kind, status, found] = ["search", "kind", "status", "found"].map(byId);
  const everything = found.textContent;
  const texts = new Map();

  // Only what its author wrote: labels, dates, paths and other records' titles would match too much.
  function textOf(record) {
    if (!texts.has(record)) {
      const parts = [...record.querySelectorAll(".text")];
      texts.set(record, folded(parts.map((part) => part.textContent).join(" ")));
    }
    return texts.get(record);
  }

  function filter() {
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    const count = choose(
      (record) =>
        [kind, status].every(({ id, value }) => !value || record.dataset[id] === value) &&
        words.every((word) => textOf(record).includes(word) || word === folded(record.dataset.id)),
    );
    const matches = count ? `${count.toLocaleString("en")} of ${everything}` : "No record matches";
    found.textContent = words.length || kind.value || status.value ? matches : everything;
  }

  // A link may lead to a record that the search or the paging hides.
  function reveal(hash) {
    const record = byId(hash.slice(1));
    if (!record?.matches("details")) return;
    record.hidden = false;
    record.open = true;
    record.scrollIntoView();
    record.querySelector("summary").focus();
  }

  for (const control of [search, kind, status]) control.addEventListener("input", filter);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
      search.select();
    } else if (event.key === "Escape" && event.target === search && !event.isComposing) {
      search.value = "";
      filter();
    }
  });
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", (event) => {
    // Following the same link twice changes no hash.
    if (location.hash && event.target.closest("a")?.hash === location.hash) {
      setTimeout(reveal, 0, location.hash);
    }
  });
  reveal(location.hash);
}

for (const list of document.querySelectorAll("[data-page]")) {
  const choose = paged(list);
  if (list.id === "record-list") searchable(choose);
}
