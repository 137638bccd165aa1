// The server draws every region and escapes all text. This script swaps regions in and sends actions back.
const dialog = document.getElementById("dialog");
const problem = document.getElementById("problem");
/** The markup that each element was drawn from. One that has not changed is left alone, with its focus and its draft. */
const drawnFrom = new WeakMap();
let events;

function follow() {
  events?.close();
  // Until the new view arrives, the buttons on show would act as the wrong person or in the wrong place.
  document.body.ariaBusy = "true";
  events = new EventSource(`/events${location.search}`);
  let wanted = location.hash.slice(1);
  events.onopen = () => problem.replaceChildren();
  events.onerror = () => problem.replaceChildren("The demo has stopped. Start it again with: bugbot demo");
  events.onmessage = ({ data }) => {
    for (const [id, markup] of Object.entries(JSON.parse(data))) draw(document.getElementById(id), markup);
    if (wanted) document.getElementById(wanted)?.scrollIntoView({ block: "nearest" });
    wanted = "";
    document.body.ariaBusy = "false";
  };
}

function draw(region, markup) {
  if (drawnFrom.get(region) === markup) return;
  drawnFrom.set(region, markup);
  const fresh = document.createElement("template");
  fresh.innerHTML = markup;
  const lastBefore = region.lastElementChild;
  const old = new Set(region.childNodes);
  const nodes = [...fresh.content.childNodes].map((node) => {
    const same = node.outerHTML && [...old].find((one) => drawnFrom.get(one) === node.outerHTML);
    drawnFrom.set(node, node.outerHTML);
    return same && old.delete(same) ? same : node;
  });
  for (const node of old) node.remove();
  nodes.forEach((node, index) => {
    if (region.childNodes[index] !== node) region.insertBefore(node, region.childNodes[index] ?? null);
  });
  const last = region.lastElementChild;
  if (last === lastBefore || region.matches("nav")) return;
  region.scrollTop = last?.matches(".messages .message") ? region.scrollHeight : 0;
}

/** A link names only the panes that it changes. */
function go(href) {
  const url = new URL(href, location.href);
  url.search = new URLSearchParams(Object.fromEntries([...new URL(location.href).searchParams, ...url.searchParams]));
  history.pushState(null, "", url);
  follow();
}

async function send(action, fields) {
  const response = await fetch("/actions", { method: "POST", body: JSON.stringify({ action, fields }) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function act(element) {
  const form = element instanceof HTMLFormElement ? element : undefined;
  const data = new FormData(form);
  const fields = Object.fromEntries([...data.keys()].map((name) => [name, data.getAll(name).filter(Boolean)]));
  const report = form?.querySelector(".problem") ?? problem;
  report.replaceChildren();
  try {
    const outcome = await send(JSON.parse(element.dataset.action), fields);
    form?.reset();
    dialog.close();
    if (outcome.go) go(outcome.go);
    if (!outcome.dialog) return;
    dialog.innerHTML = outcome.dialog;
    dialog.showModal();
  } catch (error) {
    report.replaceChildren(error.message);
  }
}

async function suggest({ target: input }) {
  if (!input.matches("[list=suggested]")) return;
  const action = { ...JSON.parse(input.form.dataset.action), do: "suggest" };
  // As in Discord, a failed look-up only leaves the list empty.
  const { choices = [] } = await send(action, { [input.name]: [input.value] }).catch(() => ({}));
  input.list.replaceChildren(...choices.map(({ name, value }) => new Option(name, value)));
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("a[href^='?'], button[data-action], [data-close], #problem");
  if (!element) return;
  event.preventDefault();
  if (element === problem) problem.replaceChildren();
  else if (element.href) go(element.href);
  else if (element.dataset.action) act(element);
  else dialog.close();
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  act(event.target);
});
document.addEventListener("change", ({ target }) => target.matches(".message select") && act(target.form));
dialog.addEventListener("input", suggest);
dialog.addEventListener("focusin", suggest);
addEventListener("popstate", follow);
follow();
