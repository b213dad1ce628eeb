// The cluster and the jobs whose true values gridengine.test.mjs looks for.

const CONFIGURE = String.raw`
load() { cat >object; qconf "$1" object; }
{ qconf -sc | sed -E 's/^h_vmem .*/h_vmem h_vmem MEMORY <= YES YES 256M 0/'
  echo 'matlab ml INT <= YES JOB 0 0'
  echo 'ssd ssd BOOL == YES NO 0 0'; } | load -Mc
qconf -mattr exechost complex_values h_vmem=16G,ssd=true node1
qconf -mattr exechost complex_values h_vmem=16G node2
qconf -mattr exechost complex_values matlab=3 global
qconf -mattr queue slots 8 all.q
qconf -mattr queue h_rt 48:00:00 gpu.q
qconf -sq gpu.q | sed -E 's/^qname .*/qname maint.q/; s/^hostlist .*/hostlist node1/' | load -Aq
qmod -d maint.q
printf 'group_name @gpu\nhostlist node2\n' | load -Ahgrp
printf 'group_name @compute\nhostlist node1 @gpu\n' | load -Ahgrp
printf '{\nname per_user\nenabled TRUE\nlimit name carol_cap users carol to slots=2\n%s\n}\n' \
  'limit users {*} to slots=12,h_vmem=100G' | load -Arqs
printf 'id=%s\nname=%s\ntype=%s\nshares=%s\nchildnodes=%s\n' \
  0 Root 0 1 1,2  1 physics 1 70 NONE  2 biology 1 30 NONE | load -Astree
qconf -au alice arusers
`;

/** Resolves to the jobs' numbers by name, once each is in its lasting state. */
export async function submitWorkload({ shell, submit, waitForState, waitForEnd }) {
  await shell(CONFIGURE);
  const ids = {};
  const add = async (name, user, options, command = 'sleep 3000') => {
    ids[name] = await submit(user, `-N ${name} ${options} ${command}`);
  };
  await add('done', 'bob', '-q all.q', 'true');
  await add('smp', 'alice', '-P physics -q all.q@node1 -pe smp 2 -l h_rt=2:00:00,h_vmem=1G');
  await add('mpi', 'alice', '-P physics -q all.q -pe mpi 4 -l matlab=1');
  await add('sweep', 'bob', '-P biology -A grant-42 -q all.q@node2 -t 1-25:3 -tc 2 -l h_vmem=500m');
  await add('train', 'carol', '-q gpu.q -pe smp 2 -l gpu=1');
  await add('paused', 'bob', '-q all.q@node1');
  ids.odd = await submit('bob', String.raw`-N "x<y>&\"z'" -q all.q@node1 -v $'A=\xfc\e</element>secret' sleep 3000`);
  await add('broken', 'bob', '-q all.q -o /no/such/dir/out');
  await Promise.all(['smp', 'mpi', 'train', 'paused', 'odd'].map((name) => waitForState(ids[name], 'r')));
  await waitForState(ids.sweep, 'r', 2);
  await shell(`qmod -sj ${ids.paused}; qhold ${ids.sweep}.13`);

  await add('held', 'bob', '-h');
  await add('after', 'alice', `-hold_jid ${ids.smp}`);
  await add('later', 'alice', '-a 206001010000');
  await add('closed', 'bob', '-q maint.q -t 1-1000');
  await add('huge', 'bob', '-q all.q -l h_vmem=64G');
  await add('capped', 'carol', '-q all.q');
  await add('unlicensed', 'alice', '-q all.q -l matlab=3');
  await shell('qrsub -N demo -a 206001010000 -d 600 -pe smp 2 -q all.q@node1', 'alice');
  await Promise.all([waitForState(ids.paused, 's'), waitForState(ids.broken, 'Eqw'), waitForEnd(ids.done)]);
  return ids;
}
