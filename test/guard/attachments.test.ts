import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { attachmentLimits, readAttachments } from "../../src/guard/attachments.ts";
import { screen } from "../../src/guard/guard.ts";
import { scripted } from "./scripted.ts";

/** A GIF of one pixel, on a canvas of the given width. */
function gif(width = 1) {
  const bytes = Buffer.from("47494638396101000100800000000000ffffff2c00000000010001000002024401003b", "hex");
  bytes.writeUInt16LE(width, 6);
  return bytes;
}

async function serve(routes) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const route = routes[request.url.slice(1)];
    return typeof route === "function" ? route(response) : response.writeHead(route ? 200 : 404).end(route);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const file = (name, more = {}) => ({ filename: name, size: 10, url: `http://${host}/${name}`, ...more });
  return { host, requests, file, read: (...files) => readAttachments(files, [host]) };
}
const redirect = (location) => (response) => response.writeHead(302, { location }).end();

test("rule 16: the bytes decide a file's type, text is masked, and images reach the guard", async () => {
  const { file, read } = await serve({
    "shot.txt": gif(),
    "log.png": `\ufeff船 stuck\0 ghp_${"a1".repeat(18)}`,
    "save.log": Buffer.from([0x50, 0x4b, 3, 4, 0xff, 0xfe]),
  });
  const got = await read(file("shot.txt"), file("log.png", { filename: 'a"\nb.png' }), file("save.log"), file("gone"));
  expect(got).toEqual({
    text: 'Attached file "a\\" b.png":\n船 stuck␀ [masked]',
    images: [{ mediaType: "image/gif", base64: gif().toString("base64") }],
    unread: ["unreadable", "unreadable"],
  });
  const { model, meter, standIn } = await scripted(() => ({ json: { move: "none", reason: "" } }));
  await screen(model, meter, { source: "forum post", ...got });
  expect(standIn.requests.map(({ images }) => images)).toEqual([1]);
});

test("only listed hosts are asked, after a redirect too", async () => {
  const other = await serve({ a: "elsewhere" });
  const { file, read, host } = await serve({
    a: "here",
    near: redirect("/a"),
    away: redirect(other.file("a").url),
    loop: redirect("/loop"),
  });
  const disguised = file("a", { url: `http://${host}@${other.host}/a` });
  const got = await read(file("near"), file("away"), file("loop"), other.file("a"), disguised, file("a", { url: "?" }));
  expect(got).toEqual({ text: 'Attached file "near":\nhere', images: [], unread: Array(5).fill("unreadable") });
  expect(other.requests).toEqual([]);
});

test("each limit holds, even when a file's stated size is false", async () => {
  function* forever() {
    while (true) yield Buffer.alloc(1 << 20);
  }
  const { file, read, requests } = await serve({
    endless: (response) => Readable.from(forever()).pipe(response),
    wide: gif(attachmentLimits.imageSide + 1),
    half: "a".repeat(attachmentLimits.textBytes / 2 + 1),
    small: gif(),
  });
  const huge = file("huge", { size: attachmentLimits.imageBytes + 1 });
  const got = await read(huge, file("endless"), file("wide"), file("half"), file("half"));
  expect(got.unread).toEqual(Array(4).fill("too-large"));
  expect(requests).not.toContain("/huge");
  expect((await read(...Array(11).fill(file("small")))).unread).toEqual(["too-large"]);
});

test("a passing failure is thrown, so that the post is tried again", async () => {
  const { file, read } = await serve({
    busy: (response) => response.writeHead(503).end(),
    cut: (response) => response.writeHead(200, { "content-length": 99 }).write("half", () => response.destroy()),
  });
  await expect(read(file("busy"))).rejects.toThrow("HTTP 503");
  await expect(read(file("cut"))).rejects.toThrow();
});
