! `explain` shows no name that Quern made up.
! RUN: quern explain --min-work=0 %s | FileCheck %s --implicit-check-not=q_ --implicit-check-not=_size
subroutine edges(a, b, k)
  real(8) :: a(:), b(:, :)
  integer :: k(1)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: an intermediate result is a reduction
  a(1) = sum(b)
  k = maxloc(a)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: a bound of 'a'
  a = cshift(a, k(1)) + b(:, 1)
end subroutine

program main
  interface
    subroutine edges(a, b, k)
      real(8) :: a(:), b(:, :)
      integer :: k(1)
    end subroutine
  end interface
  real(8) :: a(100), b(100, 3)
  integer :: k(1)
  read *, a, b
  call edges(a, b, k)
  print *, a, k
end program
