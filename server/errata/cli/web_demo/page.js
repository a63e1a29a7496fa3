"use strict";
// Whatever comes from the visitor or the server is set as text, never as markup.

const [correct, folder, ask, judge] = ["correct", "files", "ask", "judge"].map((id) => document.getElementById(id));
const editor = folder.querySelector("form");
let files = [];

function say(section, text, tone = "") {
  const status = section.querySelector(".status");
  status.textContent = text;
  status.className = `status ${tone}`;
}

function quote(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/** Runs an action on the server, and hands its result to `show`. A failure is said in the section. */
async function act(section, action, fields, show) {
  let answer;
  try {
    const response = await fetch(`/api/${action}`, { method: "POST", body: JSON.stringify(fields) });
    answer = await response.json();
  } catch {
    answer = { error: "The demo has stopped. Run errata demo --web again." };
  }
  if (answer.error) {
    section.querySelectorAll(".answer pre").forEach((pre) => quote(pre, ""));
    return say(section, answer.error, "bad");
  }
  files = answer.files;
  show(answer.result);
}

function onSubmit(form, handler) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handler();
  });
}

// 1. Drafts

function showDraft(topic) {
  for (const chip of correct.querySelectorAll(".chips button")) chip.ariaPressed = chip.dataset.topic === topic;
  for (const draft of correct.querySelectorAll(".draft")) draft.hidden = draft.dataset.topic !== topic;
  say(correct, "");
}

function setUpDraft(draft) {
  const form = draft.querySelector("form");
  const { correction, reason } = form.elements;
  const topic = draft.dataset.topic;
  let chosen;

  function expand(button) {
    for (const other of draft.querySelectorAll("[aria-expanded]")) other.ariaExpanded = other === button;
    form.hidden = !button;
  }

  function save(fields) {
    act(correct, "decide", { topic, decision: chosen.value, ...fields }, (name) => {
      expand(null);
      chosen.focus();
      draft.dataset.decision = chosen.value;
      draft.querySelector(".own").hidden = false;
      draft.querySelector(".own span").textContent = fields.correction || fields.reason || (chosen.value === "approve" ? "Good. Like that." : "No.");
      if (!name) return say(correct, "A file says this already, so none was added.");
      say(correct, "Saved. See its file in step 2, then ask about it in step 3.", "good");
      showFile(name);
      // The correction is at the file's end.
      editor.elements.text.scrollTop = editor.elements.text.scrollHeight;
      editor.elements.text.animate({ backgroundColor: ["var(--glow)", "var(--shade)"] }, 1200);
    });
  }

  for (const button of draft.querySelectorAll(".verdicts button")) {
    button.addEventListener("click", () => {
      chosen = button;
      say(correct, "");
      if (button.value === "approve") return save({ correction: "", reason: "" });
      expand(button);
      correction.disabled = correction.parentElement.hidden = button.value === "reject";
      (correction.disabled ? reason : correction).focus();
    });
  }
  onSubmit(form, () => save({ correction: correction.disabled ? "" : correction.value, reason: reason.value }));
}

for (const chip of correct.querySelectorAll(".chips button")) {
  chip.addEventListener("click", () => showDraft(chip.dataset.topic));
}
correct.querySelectorAll(".draft").forEach(setUpDraft);

// 2. Files

function showFile(name, saying = "") {
  const file = files.find((each) => each.name === name) ?? files[0];
  editor.elements.name.replaceChildren(...files.map((each) => new Option(each.name, each.name, false, each === file)));
  editor.elements.text.value = file.text;
  if (file.problems.length) say(folder, file.problems.join("\n"), "bad");
  else say(folder, saying, "good");
}

editor.elements.name.addEventListener("change", (event) => showFile(event.target.value));
editor.elements.text.addEventListener("input", () => say(folder, "Not saved yet."));
onSubmit(editor, () => {
  const { name, text } = editor.elements;
  act(folder, "edit", { name: name.value, text: text.value }, (saved) => showFile(saved, "Saved. The agent reads this from now on."));
});
act(folder, "files", {}, () => showFile(files.find((file) => file.name.includes("pnpm"))?.name));

// 3 and 4. A line to type, with examples

function setUpLine(section, action, show) {
  const form = section.querySelector("form");
  const input = form.querySelector("input");
  onSubmit(form, () => {
    input.value ||= input.placeholder;
    act(section, action, { [input.name]: input.value }, show);
  });
  for (const chip of section.querySelectorAll(".chips button")) {
    chip.addEventListener("click", () => {
      input.value = chip.textContent;
      form.requestSubmit();
    });
  }
}

setUpLine(ask, "ask", ({ briefing, with_prompt: told }) => {
  const hasCorrected = files.some((file) => file.name.startsWith("decisions/"));
  if (told.text) say(ask, "Before it answers, the agent reads:", "good");
  else if (hasCorrected) say(ask, "Nothing is added: no correction fits closely. If one should, add your question under “when” in its file.");
  else say(ask, "Nothing is added. Correct a draft in step 1, and ask again.");
  quote(ask.querySelector(".answer pre"), told.text);
  ask.querySelector("details").hidden = false;
  ask.querySelector("details pre").textContent = briefing.text;
});

setUpLine(judge, "judge", (told) => {
  if (told.permission === "deny") say(judge, "Blocked. The agent reads:", "bad");
  else if (told.permission === "ask") say(judge, "Held. You are asked first:", "bad");
  else if (told.text || told.notice) say(judge, "Allowed, with a note:", "good");
  else say(judge, "Allowed: it breaks no rule.", "good");
  quote(judge.querySelector(".answer pre"), told.text || told.notice);
});
