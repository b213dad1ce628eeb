// Prints the runbooks of docs/runbooks.md as the HTML that the exporter serves at /runbooks.
import fs from 'node:fs';
import { Marked } from 'marked';

const marked = new Marked({
  renderer: {
    // The rest of the manual is not served, so a link to it becomes a reference.
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return href.startsWith('#') ? `<a href="${href}">${text}</a>` : `${text} (${href.split('#')[0]} in the manual)`;
    },
  },
});

const [, ...sections] = fs.readFileSync(new URL('../../docs/runbooks.md', import.meta.url), 'utf8').split(/^(?=## )/m);
console.log('{{! Generated from docs/runbooks.md by `npm run runbooks`. }}');
for (const section of sections) {
  const id = section.slice(3, section.indexOf('\n')).replaceAll(' ', '-');
  // Alerts link to the manual's anchor, and dashboards to the alert's name.
  const html = marked.parse(section).replace('<h2>', `<h2 id="${id}">`);
  console.log(`<section class="runbook" id="${id.toLowerCase()}">\n${html}</section>`);
}
