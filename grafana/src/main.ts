// Writes each dashboard's JSON into the directory given, by default grafana/dashboards.
import fs from 'node:fs';
import path from 'node:path';
import { autoscaler } from './dashboards/autoscaler.js';
import { energy } from './dashboards/energy.js';
import { fairshare } from './dashboards/fairshare.js';
import { gpus } from './dashboards/gpus.js';
import { health } from './dashboards/health.js';
import { job } from './dashboards/job.js';
import { jobs } from './dashboards/jobs.js';
import { load } from './dashboards/load.js';
import { myUsage } from './dashboards/my-usage.js';
import { node } from './dashboards/node.js';
import { overview } from './dashboards/overview.js';
import { queues } from './dashboards/queues.js';
import { usage } from './dashboards/usage.js';

const all = [overview, queues, jobs, job, myUsage, usage, fairshare, load, node, gpus, energy, autoscaler, health];
const directory = process.argv[2] ?? 'grafana/dashboards';
for (const dashboard of all) {
  fs.writeFileSync(path.join(directory, `${dashboard.uid}.json`), `${JSON.stringify(dashboard, null, 2)}\n`);
}
