! `explain` warns of a directive whose loop has a race whatever the data, and of no other.
! RUN: quern explain -fopenmp %s 2>&1 >/dev/null | FileCheck %s --implicit-check-not=warning
program races
  double precision :: a(1000), b(1000), s, t
  integer :: to(1000)
  read *, a, to
  s = 0
  ! CHECK: :[[@LINE+2]]: warning: {{.*}} race on 's'; it lacks reduction(+:s)
  ! CHECK: :[[@LINE+1]]: warning: {{.*}} race on 't'; it lacks private(t)
  !$omp parallel do
  do i = 1, 1000
    t = a(i)
    b(i) = t*t
    s = s + t
  end do
  ! CHECK: :[[@LINE+1]]: warning: {{.*}} race on 'a', which one iteration writes at line [[@LINE+3]]
  !$omp parallel do
  do i = 2, 1000
    a(i) = a(i - 1)
  end do
  !$omp parallel do private(t) reduction(+:s)
  do i = 1, 1000
    t = a(i)
    s = s + t
  end do
  ! Whether this one races depends on the data.
  !$omp parallel do
  do i = 1, 1000
    a(to(i)) = a(i)
  end do
  print *, s, a(5), b(5)
end
