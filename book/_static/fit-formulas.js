// On a phone, a formula that is cut off looks complete. So shrink it to fit, as far as is legible.
function fitFormulas() {
  const formulas = [...document.querySelectorAll("article .math mjx-math")];
  for (const formula of formulas) formula.style.fontSize = "";
  const room = (x) => x.closest("div, p, li").clientWidth - 4;
  const shares = formulas.map((x) => room(x) / x.offsetWidth);
  shares.forEach((share, i) => {
    if (share > 0 && share < 1) formulas[i].style.fontSize = `${100 * Math.max(share, 0.62)}%`;
  });
}

addEventListener("load", () => window.MathJax?.startup?.promise.then(fitFormulas));
addEventListener("resize", fitFormulas);
document.addEventListener("toggle", fitFormulas, true);
