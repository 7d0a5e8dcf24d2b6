! Every rank stores the same value in the same elements.
! RUN: %compare -fopenmp
program marks
  implicit none
  integer :: i, chosen(6000), mark(100)
  do i = 1, 6000
    chosen(i) = mod(i, 90) + 1
  end do
  mark = 0
  !$omp parallel do
  do i = 1, 6000
    mark(chosen(i)) = 1
  end do
  print *, sum(mark)
end program
