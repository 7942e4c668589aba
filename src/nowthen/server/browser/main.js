// Draws the page that the address names.

import * as address from "./address.js";
import * as api from "./api.js";
import { clearMasthead, showAccount, showPages } from "./parts/masthead.js";
import { load } from "./parts/states.js";
import { ask } from "./views/ask.js";
import { chat } from "./views/chat.js";
import { conflicts } from "./views/conflicts.js";
import { goals } from "./views/goals.js";
import { graph } from "./views/graph.js";
import { health } from "./views/health.js";
import { memories } from "./views/memories.js";
import { profile } from "./views/profile.js";
import { signIn } from "./views/signin.js";

const VIEWS = { memories, conflicts, ask, chat, graph, profile, goals, health };
const main = document.querySelector("main");

async function page() {
  const [session, brains] = await Promise.all([api.session(), api.brains()]);
  const asked = address.current();
  const name = Object.hasOwn(VIEWS, asked.page) ? asked.page : "memories";
  const brain = api.brain(asked.brain || session.brain);
  document.title = `${name} · ${brain.name} · nowthen`;
  showAccount(session, brains.items, brain.name, name);

  async function recount() {
    const overview = await brain.overview();
    const still = address.current();
    if (still.page === asked.page && still.brain === asked.brain) {
      showPages(Object.keys(VIEWS), name, overview.conflicts);
    }
    return overview;
  }

  const overview = await recount();
  return VIEWS[name]({ brain, overview, writable: session.write, recount, redraw });
}

async function redraw() {
  await load(main, page);
  // The control that had the focus may be gone, and the next Tab should not start from the top.
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
}

function askForToken() {
  api.signOut();
  clearMasthead();
  document.title = "Sign in · nowthen";
  document.querySelector("dialog:modal")?.close();
  load(main, async () => signIn(redraw));
}

api.events.addEventListener("unauthorized", askForToken);
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", async () => {
  document.querySelector("dialog.modal")?.close();
  await redraw();
  scrollTo(0, 0);
});
load(main, page);
