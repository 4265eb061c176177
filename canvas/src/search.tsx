import { get } from "./api/client";
import { goTo } from "./state/flow";
import { dialog, panel } from "./state/screen";
import { type Option, Picker } from "./ui/Picker";

interface Result {
  id: string;
  name?: string;
  parentGroup?: { id: string; name: string };
  matches: string[];
}

async function find(words: string): Promise<Option[]> {
  if (!words) return [];
  const answer = await get<{ searchResultsDTO: Record<string, Result[]> }>(
    `/flow/search-results?${new URLSearchParams({ q: words })}`,
  );
  const options = Object.entries(answer.searchResultsDTO).flatMap(([list, results]) =>
    results.map(({ id, name, parentGroup, matches }) => ({
      key: id,
      name: name || list.replace("Results", ""),
      badge: parentGroup?.name,
      detail: matches.join(" · "),
      choose: () => (list === "parameterContextResults" ? panel.set("Parameters") : goTo(parentGroup?.id ?? id, id)),
    })),
  );
  const isNamed = ({ name }: Option) => Number(name.toLowerCase().includes(words.toLowerCase()));
  return options.toSorted((a, b) => isNamed(b) - isNamed(a));
}

export const openSearch = () =>
  dialog.set(<Picker title="Search names, types, properties and comments" find={find} after={150} />);
