export const invisible: RegExp = /\p{Default_Ignorable_Code_Point}/gu;

/** The body of a character class: scripts in which a space does not mark where each word ends. */
export const unspaced: string = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}`;

// Cyrillic, Greek and small capitals, each above the Latin letter that it passes for.
const twins: [string, string][] = [
  ["АВЕКМНОРСТУХІЈЅ", "ABEKMHOPCTYXIJS"],
  ["аеорсухіјѕԁһԛԝӏ", "aeopcyxijsdhqwl"],
  ["ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX"],
  ["αικνορυχ", "aikvopux"],
  ["ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz"],
  ["ıɡɑøØłŁđĐ", "igaoOlLdD"],
];
const latin: Map<string, string> = new Map(
  twins.flatMap(([odd, usual]) => [...odd].map((letter, index) => [letter, usual.charAt(index)] as const)),
);

/** Wide, bold and circled letters become plain ones, and accents go. */
export function unaccented(text: string): string {
  // Marks go first as well: normalising sorts each run of them, in quadratic time.
  return text.replace(/\p{M}/gu, "").normalize("NFKD").replace(/\p{M}/gu, "").normalize("NFC");
}

export function withoutLookAlikes(text: string): string {
  return text.replace(/\P{ASCII}/gu, (letter) => latin.get(letter) ?? letter);
}
