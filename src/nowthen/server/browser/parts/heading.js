// The title of a page, and a line on what it is for.

import { h } from "../dom.js";

export const heading = (title, ...lede) => h("header", h("h1", title), h("p.lede", lede));
