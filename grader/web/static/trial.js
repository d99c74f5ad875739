// The author's trial has the lesson page's editor, and sends its form the plain way.

import { codeView } from "./code_view.js";

const form = document.getElementById("work");
if (document.getElementById("code")) codeView(() => form.requestSubmit()).mark(JSON.parse(document.querySelector("[data-faults]")?.dataset.faults ?? "[]"));
