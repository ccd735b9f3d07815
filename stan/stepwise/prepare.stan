// Transformed data for stepwise_log_lik. Where every arm is always on offer, one menu serves all.
int perseverates = source[P - 2] || fixed[P - 2] != 0;
int lapses = source[P] || fixed[P] != 0;
array[W ? N : 1, W ? W : arms] int menus;
array[W ? N : 1] int menu_size;
array[W ? N : 1] vector[arms] masks;
for (i in 1:size(masks)) {
  menu_size[i] = size(menu_of(i, arms, W, offered));
  menus[i, 1:menu_size[i]] = menu_of(i, arms, W, offered);
  masks[i] = as_mask(menus[i, 1:menu_size[i]], arms);
}
