// Figures by the kind of owner that the variable `by` names.
import { ALL_OWNERS, CLICKED, JOB_OWNERS, OWNERS, OWNER_PAGES, pageLink, rowLink } from '../links.js';
import type { Column } from '../panels/table.js';
import { copied, eachExporter, once, tagged, total } from '../promql.js';
import { menu } from '../variables.js';

export const byVariable = () => menu('by', 'By', OWNERS, 'group');
export const depthVariable = () => menu('depth', 'Job group levels', { 1: '1', 2: '2', 3: '3', 9: 'All' }, '9');

/**
 * With the label `owner`: the one that By names, and for a job group its first levels. Most LSF jobs have no
 * group, and so they count under their project.
 */
function owned(expression: string): string {
  const unnamed = tagged(expression, 'owner', '(no $by)');
  const joined = `label_join(${unnamed}, "both", "", "owner", "project")`;
  const byProject = `label_replace(${joined}, "owner", "$1 (project)", "both", "[(]no group[)](.+)")`;
  return copied(byProject, 'owner', '$by', '((?:/[^/]+){1,$depth}|[^/].*).*');
}

export const byOwner = (expression: string) => total(owned(eachExporter(expression, '$by', 'project')), 'owner');
export const mostByOwner = (expression: string) => once(owned(once(expression, '$by', 'project')), 'owner');

/**
 * `rows`, with `owner` also under the label of its kind. Each pattern matches any text: where one does not,
 * VictoriaMetrics 1.79 leaves another label's value in the new label.
 */
export const withOwnerKinds = (rows: string) =>
  copied(copied(rows, 'project', 'owner', '(.+) [(]project[)]|.*'), '$by', 'owner', '.+ [(]project[)]|(.*)');

/** Only the kinds that the rows have are drawn. Each has its own links, which keep the other filters. */
export const OWNER_COLUMNS: Column[] = ALL_OWNERS.map((owner) => ({
  title: OWNERS[owner],
  label: owner,
  pixels: 105,
  links: [
    owner === 'user'
      ? rowLink('This user', 'my-usage', { user: CLICKED })
      : rowLink('Its users', 'usage', { [owner]: CLICKED, by: 'user' }),
    ...(JOB_OWNERS.includes(owner) ? [rowLink('Its jobs', 'jobs', { [owner]: CLICKED })] : []),
    ...(OWNER_PAGES[owner] ? [pageLink(OWNER_PAGES[owner])] : []),
  ],
}));
