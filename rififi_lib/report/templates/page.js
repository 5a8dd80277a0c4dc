// Folds long groups, and filters the findings. Without it, the page shows all that it holds.
const FIRST_ROWS = 3;
const FIRST_GROUPS = 10; // of a section; the others start as a heading alone
const form = document.querySelector("#filter");
const groups = [...document.querySelectorAll("#worklist tbody")].map((body) => ({
  body,
  button: body.querySelector("button"),
  rows: [...body.querySelectorAll(".finding")].map((row) => ({ row, text: searchable(row, body) })),
  nFolded: [...body.parentElement.tBodies].indexOf(body) < FIRST_GROUPS ? FIRST_ROWS : 0,
  isOpen: false,
}));

function searchable(row, body) {
  const texts = [...row.querySelectorAll("td:not(.why), .reason, dd")].map((cell) => cell.textContent);
  return [...texts, body.dataset.cause].join(" ").toLowerCase();
}

function showGroup(group, column, words) {
  const isChosen = !column || group.body.dataset.column === column;
  const matching = group.rows.filter(({ text }) => isChosen && words.every((word) => text.includes(word)));
  const showsAll = column || words.length || form.elements.unfold.checked;
  const canFold = !showsAll && matching.length > 2 * group.nFolded;
  const isFolded = canFold && !group.isOpen;
  const shown = new Set(isFolded ? matching.slice(0, group.nFolded) : matching);
  for (const each of group.rows) each.row.hidden = !shown.has(each);
  group.body.hidden = !matching.length;
  group.button.hidden = !canFold;
  group.button.textContent = isFolded ? `Show ${matching.length - shown.size}${shown.size ? " more" : ""}` : "Fold";
  return matching.length;
}

function update() {
  const column = form.elements.column.value;
  const words = form.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const nMatching = groups.reduce((sum, group) => sum + showGroup(group, column, words), 0);
  const nListed = groups.reduce((sum, group) => sum + group.rows.length, 0);
  const isFiltered = Boolean(column || words.length);
  for (const section of document.querySelectorAll("#worklist section")) {
    section.hidden = isFiltered && !section.querySelector("tbody:not([hidden])");
  }
  const rest = document.querySelector("#worklist .cut") ? " findings.csv has more." : "";
  form.elements.status.value = isFiltered ? `${nMatching} of the ${nListed} findings on this page.${rest}` : "";
}

if (form) {
  for (const group of groups) {
    group.button.addEventListener("click", () => {
      group.isOpen = !group.isOpen;
      update();
    });
  }
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  update();
}
