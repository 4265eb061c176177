import { get } from "../api/client";
import type { Bulletin } from "../api/types";
import { Await, useAnswer } from "../ui/answer";
import { time } from "../ui/format";

async function fetchBulletins(query: string): Promise<Bulletin[]> {
  const answer = await get<{ bulletinBoard: { bulletins: Bulletin[] } }>(`/flow/bulletin-board?${query}`);
  return answer.bulletinBoard.bulletins.toReversed();
}

function Entry({ entry: { groupId, sourceId, timestampIso, bulletin } }: { entry: Bulletin }) {
  return (
    <article className={`bulletin ${bulletin.level.toLowerCase()}`}>
      <small>
        {time(timestampIso)} · {bulletin.level.toLowerCase()} ·{" "}
        <a href={`#${groupId ?? "root"}/${sourceId}`}>{bulletin.sourceName}</a>
      </small>
      <pre>{bulletin.message}</pre>
    </article>
  );
}

/** A component's latest, in full. */
export function BulletinsOf({ id, newest }: { id: string; newest?: number }) {
  const { value = [] } = useAnswer(newest, async () =>
    newest === undefined ? [] : fetchBulletins(`sourceId=${id}&limit=1`),
  );
  return value.map((entry) => <Entry key={entry.sourceId} entry={entry} />);
}

export function Bulletins() {
  const answer = useAnswer(null, () => fetchBulletins("limit=100"), { every: 3000 });
  return (
    <Await answer={answer}>
      {(all) =>
        all.length === 0 ? (
          <p className="nothing">All has been quiet for five minutes.</p>
        ) : (
          all.map((it) => <Entry key={`${it.id} ${it.timestampIso}`} entry={it} />)
        )
      }
    </Await>
  );
}
