! The earliest failing iteration reports, whichever rank has it, and sees its own data unchanged.
! RUN: %verdicts
! RUN: %compare
program reports
  implicit none
  integer, parameter :: n = 30011
  integer :: a(n), bins(8), spill(8), i, round
  common /counts/ bins, spill
  do i = 1, n
    a(i) = mod(i, 8) + 1
  end do
  call count(a, n, bins)
  a(n - 5) = 11
  call count(a, n, bins)
  print *, bins, spill
  do round = 1, 3
    if (round == 3) a([20000, 29000]) = 900
    ! CHECK: reports.f90:[[@LINE+1]]: distributed
    do i = 1, n
      a(i) = a(i)*2
      if (a(i) > 1000) then
        print *, 'too large', round, i, a(i)
        stop 4
      end if
    end do
    print *, sum(a)
  end do
end program

subroutine count(a, n, bins)
  integer :: n, a(n), bins(8)
  do i = 1, n
    k = nint(sqrt(real(a(i)**2)))
    bins(k) = bins(k) + 1
  end do
end subroutine
