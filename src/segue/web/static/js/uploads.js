// Dropping exports on the page: the upload, the import's progress, and its report.

import { go } from "./address.js";
import { api, isSignedIn, upload } from "./api.js";
import { $, capital, count, fill, h, icon, message, problem } from "./dom.js";
import { complain, toast } from "./toast.js";

const POLL = 300; // milliseconds
let busy = false;
let imported;

export function startUploads(onImported) {
  imported = onImported;
  $("import-options").onsubmit = (event) => event.preventDefault();
  $("files").onchange = ({ target }) => {
    send([...target.files]);
    target.value = "";
  };
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").classList.add("over");
  };
  document.ondragleave = () => $("drop").classList.remove("over");
  document.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").classList.remove("over");
    go(`/log${location.search}`);
    filesOf(event.dataTransfer).then(send, complain);
  };
  if (isSignedIn()) api("GET", "/log/imports").then(([job]) => job?.state === "running" && follow(async () => job), complain);
}

/** Some browsers unzip downloads, so a drop may hold folders. */
async function filesOf({ items }) {
  const within = async (entry) => {
    if (entry.isFile) return new Promise((resolve, reject) => entry.file(resolve, reject));
    const reader = entry.createReader();
    const entries = [];
    for (let page; (page = await new Promise((...settle) => reader.readEntries(...settle))).length; ) entries.push(...page);
    return Promise.all(entries.map(within));
  };
  const dropped = [...items].map((item) => (item.webkitGetAsEntry() ? within(item.webkitGetAsEntry()) : item.getAsFile()));
  return (await Promise.all(dropped)).flat(Infinity).filter(Boolean);
}

function send(files, profile) {
  if (!files.length) return;
  if (busy) return toast("One import is still running. Add these when it is done.");
  const form = new FormData();
  for (const [name, value] of new FormData($("import-options"))) if (value) form.append(name, value);
  for (const file of files) form.append("files", file);
  if (profile) form.append("profiles", profile);
  const sending = `Sending ${count(files.length, "file")}…`;
  showProgress(sending, 0);
  follow(() => upload("/log/imports", form, (share) => showProgress(sending, share)), files);
}

async function follow(start, files) {
  busy = true;
  try {
    let job = await start();
    while (job.state === "running") {
      showProgress(job.file ? `${count(job.records, "record")} read so far · ${job.file}` : "Opening your files…");
      await new Promise((resolve) => setTimeout(resolve, POLL));
      job = await api("GET", `/log/imports/${job.id}`);
    }
    if (job.state === "done") imported();
    fill($("import"), job.report ? report(job.report) : files && job.choices.length ? whoAreYou(job, files) : problem(new Error(job.detail)));
  } catch (error) {
    fill($("import"), problem(error));
  }
  busy = false;
}

function showProgress(text, share) {
  if (!$("import-text")) {
    fill($("import"), h("div", { class: "panel working" }, h("p", { id: "import-text", "aria-live": "off" }), h("progress", { id: "import-bar", "aria-label": "Import" })));
  }
  $("import-text").textContent = text;
  if (share === undefined) $("import-bar").removeAttribute("value");
  else $("import-bar").value = share;
}

const whoAreYou = (job, files) =>
  h("div", { class: "question" }, h("p", {}, "Several people share this account. Which one is you?"),
    job.choices.map((name) => h("button", { class: "chip", onclick: () => send(files, name) }, h("span", {}, name))));

function report({ events, new: fresh, matched, exports, ignored }) {
  const unread = Object.entries(ignored).map(([path, reason]) =>
    h("li", {}, h("div", {}, h("b", {}, path), h("small", {}, "Not read: ", message(reason)))));
  return h("section", { class: "panel report", "aria-label": "Import report" },
    h("header", {},
      h("h2", {}, fresh ? `Added ${count(fresh, "event")}` : "Nothing new"),
      h("p", {}, `${count(events, "event")} read, ${matched.toLocaleString("en")} matched to an article.`),
      h("button", { class: "round", "aria-label": "Close the report", onclick: () => fill($("import")) }, icon("close"))),
    h("ul", { class: "rows" }, exports.map(exportRow), unread));
}

function exportRow(file) {
  const skipped = Object.entries(file.skipped).map(([reason, number]) => `${number.toLocaleString("en")} ${reason}`);
  const remarks = [
    skipped.length && `Left out: ${skipped.join(", ")}.`,
    file.unmatched.length && `No article for ${file.unmatched.slice(0, 4).join("; ")}${file.unmatched.length > 4 ? " and others" : ""}.`,
    ...file.problems,
  ];
  return h("li", {},
    h("div", {}, h("b", {}, capital(file.source)), " ", file.path, remarks.map((remark) => remark && h("small", {}, message(remark)))),
    h("p", {}, `${count(file.events, "event")} · ${file.new.toLocaleString("en")} new · ${file.matched.toLocaleString("en")} matched`));
}
