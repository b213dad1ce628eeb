import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from './support/paths.mjs';

const pages = ['README.md', 'CONTRIBUTING.md', ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => path.join(root, name));
const read = (file) => fs.readFileSync(file, 'utf8');
const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const linksOf = (page) =>
  [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].map(([, file, anchor]) => ({
    file: file ? path.resolve(path.dirname(page), file) : page,
    anchor,
  }));

test("the manual's links lead somewhere", () => {
  for (const page of pages) {
    const broken = linksOf(page).filter(
      ({ file, anchor }) => !fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
    );
    assert.deepEqual(broken, [], page);
  }
});

test('the README leads to every page', () => {
  const [readme, ...others] = pages;
  const linked = linksOf(readme).map(({ file }) => file);
  assert.deepEqual(
    others.filter((page) => !linked.includes(page)),
    [],
  );
});
