// Stay with the last arm after a win, and leave it after a loss, each with its own chance.
start {
  array[cues] int last = zeros_int_array(cues);
  array[cues] int won;
}
choose {
  if (last[cue]) {
    real stay = won[cue] ? p_win : 1 - p_lose;
    real leave = won[cue] ? 1 - p_win : p_lose;
    // The small terms keep the utility finite where a chance is 0.
    utility[last[cue]] = log(fmax(sum(offered) - 1, 1) * stay + 1e-150) - log(leave + 1e-150);
  }
}
learn {
  last[cue] = choice;
  won[cue] = reward > threshold;
}
