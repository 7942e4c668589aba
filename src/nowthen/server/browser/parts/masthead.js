// The links to the pages, the choice of brain, and signing out.

import { link } from "../address.js";
import * as api from "../api.js";
import { fill, h } from "../dom.js";
import { figure } from "../wording.js";
import { tag } from "./claims.js";
import { openDialog } from "./dialog.js";
import { field, select } from "./fields.js";

const pages = document.getElementById("pages");
const account = document.getElementById("account");

export function showPages(names, shown, conflicts) {
  const entry = (name) =>
    h(
      "a",
      { href: link(name), "aria-current": name === shown && "page" },
      name[0].toUpperCase() + name.slice(1),
      name === "conflicts" && conflicts > 0 && tag(figure(conflicts), "conflict"),
    );
  fill(pages, names.map(entry));
  // On a phone the links scroll sideways.
  const { offsetLeft, offsetWidth } = pages.querySelector("[aria-current]");
  pages.scrollLeft = offsetLeft - (pages.offsetWidth - offsetWidth) / 2;
}

export function showAccount(session, brains, chosen, page) {
  const open = ({ brain }) => location.assign(link(page, { brain }));
  const onchange = () => {
    if (choice.value) return open({ brain: choice.value });
    choice.value = chosen;
    openDialog(
      { title: "Open a brain", confirm: "Open", submit: open },
      field("Name", h("input", { name: "brain", required: true })),
      h("p.meta", "A new brain exists from its first memory."),
    );
  };
  const choice = select({ "aria-label": "Brain", onchange }, [...new Set([...brains, chosen])], {
    chosen,
  });
  choice.append(h("option", { value: "" }, "Another…"));
  fill(
    account,
    session.demo && tag("sample data"),
    !session.write && tag("read only"),
    h("label", h("span", "Brain"), choice),
    session.token && h("button.quiet", { onclick: signOut }, "Sign out"),
  );
}

export function clearMasthead() {
  fill(pages);
  fill(account);
}

function signOut() {
  api.signOut();
  // Nothing that the token showed may stay in the page.
  location.replace(location.pathname);
}
