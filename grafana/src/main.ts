// Writes each dashboard's JSON into the directory given, by default grafana/dashboards.
import fs from 'node:fs';
import path from 'node:path';
import { overview } from './dashboards/overview.js';

const directory = process.argv[2] ?? 'grafana/dashboards';
for (const dashboard of [overview]) {
  fs.writeFileSync(path.join(directory, `${dashboard.uid}.json`), `${JSON.stringify(dashboard, null, 2)}\n`);
}
