import type { Ending, Run, Script } from "../runs/runs.ts";
import type { OpenStudio } from "../studio/open.ts";
import { Flight } from "./flight.ts";
import { deadlineOnFile } from "./folder.ts";

/** `/bugbot autopilot` and `bugbot autopilot`. */
export function autopilotScript(opened: OpenStudio): Script {
  const flights = new WeakMap<Run, Flight>();
  const flightOf = (run: Run): Flight => {
    const flight = flights.get(run) ?? new Flight(opened, run);
    flights.set(run, flight);
    return flight;
  };
  return {
    work: (run: Run): Promise<void> => flightOf(run).fly(),
    wrapUp: (run: Run, ending: Ending): Promise<void> => flightOf(run).land(ending),
    deadline: (run: Run): Promise<Date | undefined> => deadlineOnFile(opened.studio.settings, run),
  };
}
