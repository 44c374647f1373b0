// More like this, less like this, seen it. They live in the address and, while the log is in use, in it too.

import { change, query, remove } from "./address.js";
import { api } from "./api.js";
import { complain, toast } from "./toast.js";

export const REACTIONS = {
  like: { label: "More like this", brief: "More", done: (title) => `More like ${title}.` },
  dislike: { label: "Less like this", brief: "Less", done: (title) => `Less like ${title}.` },
  seen: { label: "Seen it", brief: "Seen it", done: (title) => `Marked ${title} as seen.` },
};

const saved = new Set(); // what this page has put in the log

export const forgetFeedback = (article) => api("DELETE", `/log/feedback?${new URLSearchParams({ article })}`);

/** Hold one opinion of an article, in place of any other. */
export const hold = (opinion, article) =>
  change((next) => {
    for (const other of Object.keys(REACTIONS)) next.delete(other, article);
    next.append(opinion, article);
  });

export async function react(opinion, { article, title }) {
  try {
    if (query().has("log")) {
      await api("POST", "/log/feedback", { article, opinion });
      saved.add(article);
    }
    hold(opinion, article);
    const where = saved.has(article) ? " Saved to your log." : "";
    toast(REACTIONS[opinion].done(title) + where, () => retract(opinion, article));
  } catch (error) {
    complain(error);
  }
}

export async function retract(opinion, article) {
  if (saved.has(article)) await forgetFeedback(article);
  saved.delete(article);
  remove(opinion, article);
}
