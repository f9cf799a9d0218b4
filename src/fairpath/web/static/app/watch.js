// Says so if a script fails to arrive or to run. It is no module, so that it runs when those cannot.
/** @param {any} error A LinkError names its own notice. */
function report(error) {
  const name = error?.notice ?? "failed";
  const notice = document.querySelector(`#problems [data-if="${name}"]`);
  notice?.removeAttribute("hidden");
  notice?.scrollIntoView({ block: "nearest" });
  if (name !== "failed") document.querySelector("#content")?.setAttribute("hidden", "");
}
addEventListener("unhandledrejection", ({ reason }) => report(reason));
addEventListener("error", (event) => event.target instanceof HTMLImageElement || report(event.error), true);
addEventListener("click", ({ target }) => target === document.querySelector("#retry") && location.reload());
