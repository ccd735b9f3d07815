// Each arm's choices before trial i under its cue. Assigning from tally itself would copy all of it.
vector[arms] so_far = earlier[i] ? tally[earlier[i]] : rep_vector(count_offset, arms);
if (earlier[i]) so_far[chosen[earlier[i]]] += 1;
tally[i] = so_far;
