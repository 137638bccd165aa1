export function charge(ship, credits) {
  if (credits > ship.credits) throw new Error("You cannot afford that.");
  ship.credits -= credits;
}

/** Takes the payment and returns its receipt. */
export function checkout(ship, item, credits) {
  charge(ship, credits);
  return { item, credits };
}
