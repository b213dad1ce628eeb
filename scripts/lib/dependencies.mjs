// Checks that each folder's CMakeLists.txt links exactly what the folder includes, that no folders
// depend on each other in a circle, and that SQL stays in the ledger and in files named *_store.cc.
// Usage: node scripts/lib/dependencies.mjs [ROOT]
import fs from 'node:fs';
import path from 'node:path';

/** The CMake target of each library's headers. The first match holds. */
const LIBRARIES = [
  [/^absl\/base\/attributes\.h/, 'absl::core_headers'],
  [/^absl\/container\/(\w+)\.h/, 'absl::$1'],
  [/^absl\/(?:status|functional|types)\/(\w+)\.h/, 'absl::$1'],
  [/^absl\/strings\/str_format\.h/, 'absl::str_format'],
  [/^absl\/(\w+)\//, 'absl::$1'],
  [/^civetweb\.h/, 'civetweb'],
  [/^CLI\//, 'CLI11::CLI11'],
  [/^crypt\.h/, 'PkgConfig::libxcrypt'],
  [/^curl\//, 'CURL::libcurl'],
  [/^dlfcn\.h/, 'dl'],
  [/^fmt\//, 'fmt::fmt'],
  [/^(gmock|gtest)\//, 'GTest::gmock'],
  [/^isa-l\//, 'PkgConfig::libisal'],
  [/^kainjow\//, 'mustache'],
  [/^munge\.h/, 'PkgConfig::munge'],
  [/^nlohmann\//, 'nlohmann_json::nlohmann_json'],
  [/^openssl\/ssl\.h/, 'OpenSSL::SSL'],
  [/^openssl\//, 'OpenSSL::Crypto'],
  [/^prometheus\/gateway\.h/, 'prometheus-cpp::push'],
  [/^prometheus\//, 'prometheus-cpp::core'],
  [/^pugixml\.hpp/, 'pugixml::pugixml'],
  [/^rapidcheck\b/, 'rapidcheck'],
  [/^re2\//, 'PkgConfig::re2'],
  [/^simdjson\.h/, 'simdjson::simdjson'],
  [/^spdlog\//, 'spdlog::spdlog'],
  [/^sqlite3\.h/, 'SQLite::SQLite3'],
  [/^(thread|pthread\.h)$/, 'Threads::Threads'],
  [/^utf8proc\.h/, 'PkgConfig::utf8proc'],
  [/^yaml-cpp\//, 'yaml-cpp'],
  [/^zlib\.h/, 'ZLIB::ZLIB'],
];
const SYSTEM_HEADER = /^((sys|linux|net|netinet|arpa)\/)?\w+(\.h)?$/;
const LINKED_TO_EVERY_TEST = ['test_support', 'GTest::gmock'];
const SQL = /\b(SELECT\s|INSERT (OR \w+ )?INTO|DELETE FROM|UPDATE \w+ SET|(CREATE|ALTER|DROP) (\w+ )?(TABLE|INDEX)|PRAGMA\s|sqlite3\.h)/;

const root = process.argv[2] ?? '.';
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const exists = (file) => fs.existsSync(path.join(root, file));

function filesUnder(dir) {
  return fs
    .readdirSync(path.join(root, dir), { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(`${dir}/${entry.name}`) : `${dir}/${entry.name}`));
}

/** The nearest folder above `file` that has a CMakeLists.txt. */
function folderOf(file) {
  const dir = path.dirname(file);
  return dir === '.' || exists(`${dir}/CMakeLists.txt`) ? dir : folderOf(dir);
}

/** The library that a folder makes, if any, and what all its targets link. */
function targetsOf(folder) {
  const text = read(`${folder}/CMakeLists.txt`).replace(/#.*/g, '');
  const calls = [...text.matchAll(/(batchsight_library|batchsight_tests|target_link_libraries)\(([^)]*)\)/g)].map(
    ([, command, words]) => [command, ...words.trim().split(/\s+/)],
  );
  const library = calls.find(([command]) => command === 'batchsight_library')?.[1];
  const links = calls.flatMap((words) => words.slice(2)).filter((word) => !['PUBLIC', 'PRIVATE', library].includes(word));
  return { library, links, implied: calls.some(([command]) => command === 'batchsight_tests') ? LINKED_TO_EVERY_TEST : [] };
}

const sources = ['scrapers', 'exporter', 'tests']
  .filter(exists)
  .flatMap(filesUnder)
  .filter((file) => /\.(cc|h)$/.test(file) && !file.startsWith('tests/fixtures/'));
const folders = new Map([...new Set(sources.map(folderOf))].map((folder) => [folder, targetsOf(folder)]));
const problems = [];

function targetOf(header, file) {
  if (exists(header) && header.includes('/')) return folders.get(folderOf(header))?.library;
  const [pattern, target] = LIBRARIES.find(([each]) => each.test(header)) ?? [];
  if (pattern) return pattern.exec(header)[0].replace(pattern, target);
  if (!SYSTEM_HEADER.test(header)) problems.push(`${file}: ${header} is of no library in scripts/lib/dependencies.mjs`);
}

function checkLinks(folder, { library, links, implied }) {
  const included = new Map();
  for (const file of sources.filter((each) => folderOf(each) === folder)) {
    for (const [, header] of read(file).matchAll(/^#include ["<](.*?)[">]/gm)) included.set(targetOf(header, file), file);
  }
  for (const [target, file] of included) {
    if (target && ![library, ...links, ...implied].includes(target))
      problems.push(`${folder}/CMakeLists.txt: add ${target}, which ${file} includes`);
  }
  for (const target of links.filter((each) => !included.has(each)))
    problems.push(`${folder}/CMakeLists.txt: remove ${target}, which no file here includes`);
}

const linksOf = new Map([...folders.values()].filter(({ library }) => library).map(({ library, links }) => [library, links]));
const visited = new Set();

function checkCircles(library, above = []) {
  if (above.includes(library)) problems.push(`a circle of links: ${[...above.slice(above.indexOf(library)), library].join(' -> ')}`);
  if (visited.has(library)) return;
  visited.add(library);
  for (const link of linksOf.get(library) ?? []) checkCircles(link, [...above, library]);
}

for (const [folder, targets] of folders) checkLinks(folder, targets);
for (const library of linksOf.keys()) checkCircles(library);
for (const file of sources.filter((each) => !/^tests\/|^exporter\/ledger\/|_store\.cc$/.test(each))) {
  if (SQL.test(read(file).replace(/^\s*\/\/.*/gm, ''))) problems.push(`${file}: SQL belongs in exporter/ledger or in a *_store.cc`);
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
