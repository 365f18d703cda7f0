// A typed number, as JavaScript reads one. A comma marks thousands in 3,000, and decimals in 0,25.
function plainNumber(typed) {
  const text = typed.trim().replace("−", "-");
  const hasThousands = /^-?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$/.test(text);
  return hasThousands ? text.replace(/[, ]/g, "") : text.replace(",", ".");
}
