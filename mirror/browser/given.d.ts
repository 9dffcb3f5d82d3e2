/** What tab.py declares ahead of the scripts, from policy/actions.py. */
declare const actionWords: { verbs: string[]; finalVerbs: string[]; signs: string[] };
