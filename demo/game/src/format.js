export function credits(amount) {
  return `${amount.toLocaleString("en-US")} cr`;
}

export function tonnes(mass) {
  return `${mass} t`;
}

export function gauge(value, max) {
  return `${value} / ${max}`;
}
