// What an agent's own choices change, and count.stan fills in.
array[N] int chosen = choice;
array[N] int shown = cue;
array[N] int nth;
array[N] vector[arms] tally;
array[cues] int latest;
