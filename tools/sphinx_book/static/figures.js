// Opens a figure over the whole window. Sphinx links each figure to its file, which is what a
// reader gets without this script, or by opening the link in a new tab.
{
  const viewer = Object.assign(document.createElement("dialog"), {
    className: "figure-viewer",
    ariaLabel: "Enlarged figure",
  });
  viewer.innerHTML = '<div tabindex="0" autofocus></div><button type="button">Close</button>';
  const pane = viewer.firstChild;
  let image, narrowest, widest, pinch;

  function open(figure) {
    const [width, height] = ["width", "height"].map((side) => Number(figure.getAttribute(side)));
    image = Object.assign(new Image(width, height), {
      src: figure.src,
      alt: figure.alt,
      className: "dark-light",
    });
    pane.replaceChildren(image);
    document.body.append(viewer);
    viewer.showModal();
    history.pushState({ figure: true }, ""); // So that Back closes the figure, and not the page.
    narrowest = Math.min(pane.clientWidth, (pane.clientHeight * width) / height);
    widest = 2.6 * width; // About as many pixels as it is stored with.
    // Its text is readable at the size that it was drawn for, even if a phone then shows only a
    // part.
    resize(width);
    pane.scrollTo(0, 0);
  }

  function resize(width) {
    Object.assign(image.style, {
      width: `${Math.min(Math.max(width, narrowest), widest)}px`,
      height: "auto",
    });
  }

  addEventListener("click", (event) => {
    const figure = event.target.closest("a.image-reference")?.querySelector("img[width]");
    if (!figure || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(figure);
  });
  viewer.addEventListener("click", () => viewer.close());
  // Sphinx takes Escape to clear its search highlights, which stops the browser from closing a
  // dialog.
  viewer.addEventListener("keydown", (event) => event.key === "Escape" && event.stopPropagation());
  viewer.addEventListener("close", () => history.state?.figure && history.back());
  addEventListener("popstate", () => viewer.close());

  // One finger scrolls the pane. Two resize the figure: the browser's own zoom would outlast the
  // viewer.
  const fingers = ({ touches: [a, b] }) => ({
    x: (a.clientX + b.clientX) / 2,
    y: (a.clientY + b.clientY) / 2,
    apart: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
  });
  pane.addEventListener("touchstart", (event) => {
    if (event.touches.length === 2) {
      pinch = { ...fingers(event), frame: image.getBoundingClientRect() };
    }
  });
  pane.addEventListener("touchmove", (event) => {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const { x, y, apart } = fingers(event);
    resize((pinch.frame.width * apart) / pinch.apart);
    // The point that was between the fingers stays between them.
    const frame = image.getBoundingClientRect();
    const scale = frame.width / pinch.frame.width;
    pane.scrollBy(
      frame.x + scale * (pinch.x - pinch.frame.x) - x,
      frame.y + scale * (pinch.y - pinch.frame.y) - y,
    );
  });
}
