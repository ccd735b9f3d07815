// Trial i's number under its cue, and each arm's choices before it.
if (step[i] == 1) latest = zeros_int_array(cues);
int earlier = latest[shown[i]];
latest[shown[i]] = i;
nth[i] = earlier ? nth[earlier] + 1 : 1;
// Assigning from tally itself would copy all of it.
vector[arms] so_far = earlier ? tally[earlier] : rep_vector(count_offset, arms);
if (earlier) so_far[chosen[earlier]] += 1;
tally[i] = so_far;
