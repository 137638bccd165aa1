import autopilot from "./autopilot.ts";
import backfill from "./backfill.ts";
import close from "./close.ts";
import type { Command, Component } from "./command.ts";
import approvePushButton from "./components/approve-push.ts";
import backfillButton from "./components/backfill.ts";
import closeButton from "./components/close.ts";
import controlButton from "./components/control.ts";
import decideButton from "./components/decide.ts";
import detailsButton from "./components/details.ts";
import doButton from "./components/do.ts";
import flagButton from "./components/flag.ts";
import heldReplyButton from "./components/held-reply.ts";
import moreButton from "./components/more.ts";
import outcomeButton from "./components/outcome.ts";
import ownOptionButton from "./components/own-option.ts";
import recallButton from "./components/recall.ts";
import retractButton from "./components/retract.ts";
import rewordButton from "./components/reword.ts";
import voteButton from "./components/vote.ts";
import controls from "./controls.ts";
import notes from "./notes.ts";
import pause from "./pause.ts";
import recall from "./recall.ts";
import resume from "./resume.ts";
import run from "./run.ts";
import severity from "./severity.ts";
import shipped from "./shipped.ts";
import stats from "./stats.ts";
import status from "./status.ts";
import stop from "./stop.ts";
import ticket from "./ticket.ts";

export const commands: Command[] = [
  run,
  autopilot,
  status,
  ticket,
  pause,
  resume,
  stop,
  severity,
  close,
  shipped,
  notes,
  recall,
  backfill,
  stats,
  ...controls,
];

export const components: Component[] = [
  approvePushButton,
  backfillButton,
  closeButton,
  controlButton,
  decideButton,
  detailsButton,
  doButton,
  flagButton,
  heldReplyButton,
  moreButton,
  outcomeButton,
  ownOptionButton,
  recallButton,
  retractButton,
  rewordButton,
  voteButton,
];
