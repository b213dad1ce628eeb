// A node:test reporter that writes the "OUTCOME NAME" lines of tally.sh.
export default async function* tally(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const name = data.name.replaceAll('\n', ' ');
    const excuse = data.skip ?? data.todo;
    if (excuse) yield `skipped ${name}${excuse === true ? '' : ` (${excuse})`}\n`;
    else if (type === 'test:fail') yield `failed ${name}\n`;
    else if (data.details.type !== 'suite') yield `passed ${name}\n`;
  }
}
