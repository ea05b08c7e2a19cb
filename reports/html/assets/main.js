// Brings the page's tabs, buttons and viewers to life. A viewer opens when it is first shown.

const viewers = new Map();

function openVisibleViewers() {
  for (const root of document.querySelectorAll(".viewer")) {
    if (!viewers.has(root) && !root.closest("[hidden]")) viewers.set(root, new Viewer(root).open());
  }
}

function chooseTab(button) {
  const buttons = [...button.parentElement.children];
  button
    .closest(".tabs")
    .querySelectorAll(".panel")
    .forEach((panel, index) => {
      panel.hidden = buttons[index] !== button;
      buttons[index].ariaPressed = !panel.hidden;
    });
  for (const viewer of viewers.values()) viewer.then((opened) => opened.pause());
  openVisibleViewers();
}

// Where the browser keeps the clipboard closed, the text is at least selected.
async function copyListing(button) {
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  const copied = await navigator.clipboard?.writeText(text.textContent).then(
    () => true,
    () => false,
  );
  fill(button, copied ? "Copied" : "Selected");
}

async function followRecord(button) {
  const viewer = await viewers.get(button.closest(".run").querySelector(".viewer"));
  viewer.follow(button.dataset.record);
}

const ACTIONS = { ".tabs > nav > button": chooseTab, "button.copy": copyListing, "button.follow": followRecord };
for (const [selector, action] of Object.entries(ACTIONS)) {
  for (const button of document.querySelectorAll(selector)) button.addEventListener("click", () => action(button));
}
openVisibleViewers();
