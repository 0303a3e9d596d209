// Evaluated in a report. Its value is the list of what a reader would find wrong with the layout.
(() => {
  const SLACK = 1.5; // pixels: a text's box is larger than its ink
  const SMALLEST = 10;
  const faults = [];
  const root = document.documentElement;
  document.querySelectorAll("details").forEach((details) => {
    details.open = true;
  });
  if (root.scrollWidth > root.clientWidth) {
    faults.push("the page is wider than the window");
  }
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;
  const within = (a, b) =>
    a.left >= b.left - SLACK && a.right <= b.right + SLACK && a.top >= b.top - SLACK && a.bottom <= b.bottom + SLACK;

  for (const plot of document.querySelectorAll(".plot")) {
    const frame = plot.getBoundingClientRect();
    const texts = frame.width ? [...plot.querySelectorAll("text")] : [];
    const boxes = texts.map((text) => text.getBoundingClientRect());
    texts.forEach((text, i) => {
      const complain = (what) => faults.push(`${plot.ariaLabel}: "${text.textContent}" ${what}`);
      if (!within(boxes[i], frame)) {
        complain("is cut off");
      }
      if ((parseFloat(getComputedStyle(text).fontSize) * frame.width) / plot.viewBox.baseVal.width < SMALLEST) {
        complain("is too small");
      }
      if (boxes.slice(0, i).some((box) => overlap(box, boxes[i]))) {
        complain("overlaps another text");
      }
    });
  }
  return faults;
})();
