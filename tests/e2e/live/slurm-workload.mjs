// The jobs that the live Slurm tests submit. Their expected values follow from these arguments.
const SLEEP = "--wrap 'sleep 3000'";

/** Names as bash spells them, and the label that each must become. */
export const AWKWARD_NAMES = [
  ["'a|b|c'", /^a\|b\|c$/],
  ["'lr=0.1 JobState=FAILED UserId=root(0)'", /^lr=0\.1 JobState=FAILED UserId=root\(0\)$/],
  [String.raw`$'it\'s "quoted" \\ back'`, /^it's "quoted" \\ back$/],
  ["'größe-模拟-🚀'", /^größe-模拟-🚀$/],
  // How a byte that cannot be shown is replaced is the exporter's choice; the rest must survive.
  [String.raw`$'line one\nline two'`, /^line one.line two$/s],
  [String.raw`$'record\x1eseparator'`, /^record.separator$/],
  [String.raw`$'unit\x1fseparator'`, /^unit.separator$/],
  [String.raw`$'not\xff\xfeutf8'`, /^not.{1,2}utf8$/],
];

/** Submits the jobs, waits until each is in its lasting state, and resolves to their ids. */
export async function submitWorkload({ submit, shell, waitForState }) {
  const ids = { awkward: [] };
  ids.het = await submit('alice', `-J het -n 1 --gres=gpu:1 -p gpu -t 60 ${SLEEP} : -n 2 -p cloud -w cloud2 -t 60`);
  ids.train = await submit('alice', `-J train -p gpu -c 2 --mem=1G --gres=gpu:a100:2 -L matlab:1 -t 50 ${SLEEP}`);
  ids.sweep = await submit('alice', `-J sweep -a 1-100%2 -t 60 ${SLEEP}`);
  ids.paused = await submit('bob', `-J paused ${SLEEP}`);
  ids.fails = await submit('bob', "-J fails --wrap 'exit 3'");
  for (const [name] of AWKWARD_NAMES) ids.awkward.push(await submit('carol', `-J ${name} ${SLEEP}`));

  const running = [`${ids.het}+0`, `${ids.het}+1`, ids.train, `${ids.sweep}_1`, `${ids.sweep}_2`, ids.paused];
  for (const id of [...running, ...ids.awkward]) await waitForState(id, 'RUNNING');
  await waitForState(ids.fails, 'FAILED');
  await shell(`scontrol suspend ${ids.paused}`);

  ids.strided = await submit('bob', `-J strided -H -a 0-40:4 ${SLEEP}`);
  ids.orphan = await submit('bob', `-J orphan -d afterok:${ids.fails} ${SLEEP}`);
  const sparse = '1,3,7,12,20,33,54,88,143,232,376,400-403,500,610,700,777,801,850,901,950,987,999';
  ids.sparse = await submit('carol', `-J sparse -b now+1day -a ${sparse} ${SLEEP}`);
  ids.hetHeld = await submit('carol', `-J het-held -H -n 1 ${SLEEP} : -n 4`);
  ids.held = await submit('alice', `-J held -H --mem=1536M ${SLEEP}`);
  ids.either = await submit('alice', `-J either -p batch,gpu --gpus=4 --nice=5000 -t 60 ${SLEEP}`);
  return ids;
}
