// Conveniences for plain forms. Every sentence comes from the page, in data- attributes.
const each = (selector, use) => document.querySelectorAll(selector).forEach(use);

// A file is sent as soon as it is chosen.
each("input[type=file]", (input) => {
  input.addEventListener("change", () => {
    if (!input.files.length) return;
    if (input.files[0].size > Number(input.dataset.most)) alert(input.dataset.tooLarge);
    else input.form.requestSubmit();
  });
  // Emptied first, so that choosing the same file again is a change too.
  input.addEventListener("click", () => (input.value = ""));
});

// A drop anywhere counts, since a browser would leave the page to show a file that just missed.
const zone = document.querySelector(".drop");
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone?.classList.add("over");
});
addEventListener("dragleave", () => zone?.classList.remove("over"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (!zone) return;
  zone.classList.remove("over");
  zone.control.files = event.dataTransfer.files;
  zone.control.dispatchEvent(new Event("change"));
});

// While a form is on its way the page shows that it is busy, and ignores a second click.
addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (event.target.method === "post") document.body.classList.add("busy");
});
addEventListener("pageshow", () => document.body.classList.remove("busy"));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.body.classList.remove("busy"); // it stops the request
});

// Choices are saved as they are made, so that a reload loses none.
each("form[data-keep]", (form) => {
  form.addEventListener("change", () => {
    const body = new URLSearchParams(new FormData(form));
    fetch(form.dataset.keep, { method: "POST", body }).catch(() => {});
  });
});

each("[data-poll]", async (box) => {
  const words = box.querySelector("[role=status]");
  const show = (text) => words.textContent === text || (words.textContent = text);
  for (;;) {
    try {
      const state = await (await fetch(box.dataset.poll)).json();
      if (!state.words) return location.reload();
      box.querySelector("progress").value = state.done;
      show(state.words);
    } catch {
      show(box.dataset.lost);
    }
    await new Promise((wake) => setTimeout(wake, 200));
  }
});

each("[data-copy]", (button) => {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = button.dataset.copied;
  });
});

// The report's frame is as tall as the report, so the page has a single scroll bar.
addEventListener("load", () => {
  each("iframe", (frame) => {
    const report = frame.contentDocument.documentElement;
    const fit = () => (frame.style.height = `${report.offsetHeight + 24}px`);
    new ResizeObserver(fit).observe(report);
  });
});
