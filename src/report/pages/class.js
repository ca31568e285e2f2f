"use strict";

const find = (selector) => document.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Keeps one page of a long list in the document, and the rest out of it. */
class PagedList {
  constructor(section, prepare = () => {}) {
    this.holder = section.querySelector("[data-items]");
    this.items = [...this.holder.children];
    this.places = new Map(this.items.map((item, place) => [item, place]));
    this.size = Number(section.dataset.pageSize);
    this.prepare = prepare;
    this.holder.dataset.items = "paged";
    this.status = make("span", { role: "status" });
    this.back = make("button", { textContent: "Previous", onclick: () => this.turn(-1) });
    this.next = make("button", { textContent: "Next", onclick: () => this.turn(1) });
    this.pager = section.appendChild(make("div", { className: "pager" }));
    this.pager.append(this.status, this.back, this.next);
  }

  /** Smallest first. Ties keep their first order, and items without a number come last. */
  sort(number) {
    const rank = (value) => (Number.isNaN(value) ? Number.MAX_VALUE : value);
    const ranks = new Map(this.items.map((item) => [item, rank(number(item))]));
    const by = (order, one, other) => order.get(one) - order.get(other);
    this.items.sort((one, other) => by(ranks, one, other) || by(this.places, one, other));
    this.filter(this.keys);
  }

  filter(keys) {
    this.keys = keys;
    this.matches = this.items.filter((item) => keys.has(item.dataset.key));
    this.show(0);
  }

  turn(pages) {
    const start = this.start + pages * this.size;
    if (start >= 0 && start < this.matches.length) this.show(start);
  }

  show(start) {
    const page = this.matches.slice(start, start + this.size);
    const [end, count] = [start + page.length, this.matches.length];
    this.start = start;
    this.prepare(page);
    this.holder.replaceChildren(...page);
    this.status.textContent = count ? `${start + 1}–${end} of ${count}` : "No student matches";
    this.pager.hidden = page.length === this.items.length;
    this.back.hidden = this.next.hidden = count <= this.size;
    this.back.ariaDisabled = start === 0;
    this.next.ariaDisabled = end === count;
  }
}

function sortableRoster(section) {
  const list = new PagedList(section);
  for (const header of section.querySelectorAll("thead th")) {
    header.onclick = () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      section.querySelector("[aria-sort]").ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const column = header.cellIndex;
      list.sort((row) => sign * (column ? parseFloat(row.cells[column].textContent) : list.places.get(row)));
    };
  }
  return list;
}

function heatMap(section) {
  const statuses = { c: "caught", x: "crashed on it", m: "missed", n: "not run" };
  const widths = [...section.querySelectorAll(".task")].map((task) => task.colSpan);
  const faults = section.querySelectorAll(".fault");
  let stop;

  const fill = (row) => {
    const tasks = row.dataset.faults.split(",");
    row.querySelector("a").tabIndex = -1;
    widths.forEach((width, task) => {
      [...tasks[task].padEnd(width, "n")].forEach((letter, place) => {
        const className = place ? letter : `${letter} first`;
        row.append(make("td", { className, tabIndex: -1, ariaLabel: statuses[letter] }));
      });
    });
  };
  // The whole grid is one stop for the Tab key.
  const stopAt = (cell) => {
    if (stop) stop.tabIndex = -1;
    stop = cell;
    if (stop) stop.tabIndex = 0;
  };
  const read = ({ target }) => {
    const cell = target.closest("tbody td, .fault");
    if (!cell) return;
    const { about, hint } = faults[cell.cellIndex - 1].dataset;
    const status = cell.ariaLabel ? `${cell.parentNode.cells[0].textContent} · ${cell.ariaLabel} · ` : "";
    find("#reading").textContent = `${status}${about}: ${hint}`;
  };

  const list = new PagedList(section, (rows) => {
    rows.filter((row) => row.cells.length === 1).forEach(fill);
    stopAt(rows[0]?.cells[1]);
  });
  section.querySelector("select").onchange = ({ target }) =>
    list.sort((row) => -[...row.dataset.faults].filter((letter) => target.value.includes(letter)).length);
  section.addEventListener("mouseover", read);
  section.addEventListener("focusin", read);
  list.holder.addEventListener("keydown", (event) => {
    const row = event.target.parentNode;
    const column = event.target.cellIndex;
    if (!column || event.altKey) return;
    if (event.key === "Enter") return row.querySelector("a").click();
    const next = {
      ArrowLeft: row.cells[Math.max(column - 1, 1)],
      ArrowRight: row.cells[column + 1],
      ArrowUp: row.previousElementSibling?.cells[column],
      ArrowDown: row.nextElementSibling?.cells[column],
      Home: row.cells[1],
      End: row.lastElementChild,
    }[event.key];
    if (!next) return;
    event.preventDefault();
    stopAt(next);
    next.focus();
  });
  return list;
}

const roster = sortableRoster(find("#roster"));
const lists = [
  roster,
  ...[...document.querySelectorAll("#faults")].map(heatMap),
  ...[...document.querySelectorAll("#review [data-page-size]")].map((part) => new PagedList(part)),
];

function applyFilter() {
  const words = plain(find("#filter").value).split(/\s+/);
  const chosen = find("#state").value;
  const wanted = ({ key, state }) =>
    state.includes(chosen) && words.every((word) => plain(key).includes(word));
  const students = roster.items.map((row) => row.dataset).filter(wanted);
  const keys = new Set(students.map(({ key }) => key));
  lists.forEach((list) => list.filter(keys));
}

find("[role=search]").addEventListener("input", applyFilter);
find("#filter").addEventListener("keydown", ({ key }) => key === "Enter" && find("#roster").scrollIntoView());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === find("#filter")) return;
  event.preventDefault();
  find("#filter").focus();
});
// A browser restores the filter's fields after this script has run, when one comes back to the page.
window.addEventListener("pageshow", ({ persisted }) => persisted || applyFilter());
applyFilter();
