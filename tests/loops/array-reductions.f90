! Updates of elements that several iterations hit go to copies, which are merged.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fcheck=all
program histograms
  integer :: key(900), counts(-5:25), peak(-5:25), rows(30), g(30, 30)
  key = [(mod(7*i*i, 31) - 5, i = 1, 900)]
  g = reshape(key, [30, 30])
  counts = 1
  peak = 0
  rows = 0

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'counts' is an array reduction
  do i = 1, 900
    counts(key(i)) = counts(key(i)) + 1
    peak(key(i)) = max(peak(key(i)), mod(i, 77))
  end do
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'rows' is an array reduction
  do j = 1, 30
    do i = 1, 30
      rows(i) = rows(i) + g(i, j)
    end do
  end do
  call tally(counts, key, 900)
  ! The running count is used.
  ! CHECK: :[[@LINE+1]]: split: 'counts'
  do i = 1, 900
    k = key(i)
    counts(k) = counts(k) + 1
    key(i) = counts(k)
  end do
  print *, counts, peak, rows, key
end

subroutine tally(counts, key, n)
  integer :: counts(-5:*), key(n)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'counts' is an array reduction
  do i = 1, n
    counts(key(i)) = counts(key(i)) + i
  end do
end
