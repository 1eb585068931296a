// Opens the scenario that the address names. Its data is decoded only then, and once.

const explorers = new Map();

async function openRun() {
  const section = document.querySelector(".run:target, .run.single");
  if (!section) return;
  section.querySelector("h2").focus({ preventScroll: true });
  if (!section.dataset.timeline || explorers.has(section)) return;
  explorers.set(section, null);
  try {
    explorers.set(section, new Explorer(section, await decode(section.dataset.timeline)));
  } catch (error) {
    section.querySelector(".explorer").replaceChildren(element("p", "notice", `The timeline cannot be shown: ${error}`));
    throw error;
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("themechange"));
prefersDark.addEventListener("change", announceTheme);
document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = dark ? "light" : "dark";
  announceTheme();
});

addEventListener("hashchange", openRun);
addEventListener("load", openRun);
