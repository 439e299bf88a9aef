// The page reads without this. It adds the search, and opens what a link points at.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [search, found, button] = ["search", "found", "all"].map((id) => document.getElementById(id));
const rows = all("details");
let openBefore = null;

// An amount is found with or without its commas, and with either minus sign.
const plain = (text) => text.toLowerCase().replaceAll("−", "-").replace(/(\d),(?=\d{3})/g, "$1");
const has = (element, words) => plain(element.textContent).replace(/\s+/g, " ").includes(words);

function filter() {
  const words = plain(search.value).trim().replace(/\s+/g, " ");
  if (words) openBefore ??= rows.map((row) => row.open);
  openBefore?.forEach((isOpen, at) => (rows[at].open = isOpen));
  let count = 0;
  for (const entry of all(".entry")) {
    const owner = entry.parentElement.closest(".match");
    const summary = entry.querySelector(":scope > summary");
    const matches = !!words && has(entry, words);
    const isOwn = summary ? has(summary, words) : true;
    const isLast = matches && (isOwn || !all(".entry", entry).some((part) => has(part, words)));
    entry.classList.toggle("match", isLast && !owner);
    entry.hidden = !!words && !matches && !owner;
    if (matches && summary && !isOwn && !owner) entry.open = true;
    if (isLast && !owner) count += 1;
  }
  for (const section of all("section")) section.hidden = !!words && !section.querySelector(".match");
  document.body.classList.toggle("searching", !!words);
  found.textContent = words ? `${count || "None"} found among what this page shows` : "";
  if (!words) openBefore = null;
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (search.value) {
    search.value = "";
    filter();
  }
  for (let row = target; row; row = row.parentElement.closest("details")) row.open = true;
  target.scrollIntoView();
}

search.addEventListener("input", filter);
button.addEventListener("click", () => {
  const opens = button.textContent === "Open all";
  for (const row of rows) row.open = opens;
  button.textContent = opens ? "Close all" : "Open all";
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (link) reveal(link.getAttribute("href"));
});
document.getElementById("tools").hidden = false;
reveal(location.hash);
