// Replies of fixtures/recordings, for the scripts of stand-in commands.
import path from 'node:path';
import { shellQuote } from './files.mjs';
import { recordingDir } from './paths.mjs';

export const replyFile = (recording, name) => path.join(recordingDir(recording), `replies/${name}.stdout`);

export const printReply = (recording, name) => `cat ${shellQuote(replyFile(recording, name))}`;

/** `qstat -B`. The Torque that was captured shows others' jobs only to root, and anyone may run the tests. */
export const printOpenServer = (recording) =>
  `${printReply(recording, 'qstat-server')} | sed '/^Server:/a\\    query_other_jobs = True'`;
