const WIDTH = 30;

/** A function that shows the part done, from 0 to 1. Where there is no terminal, it prints a line for each tenth. */
export function progressBar(title) {
  const { stderr } = process;
  const steps = stderr.isTTY ? 100 : 10;
  let shown = -1;
  return (part) => {
    const step = Math.floor(part * steps + 1e-9);
    if (step <= shown) return;
    shown = step;
    const bar = '#'.repeat(Math.floor((WIDTH * step) / steps)).padEnd(WIDTH, '.');
    const line = `${title} [${bar}] ${(100 * step) / steps}%`;
    stderr.write(!stderr.isTTY ? `${line}\n` : step === steps ? '\r\x1b[K' : `\r${line}`);
  };
}
